import { join } from "node:path";
import type { World } from "../support/world.ts";

/** Compiles a program that does nothing but fetch one reply. Gives its run for a prompt. */
export function bareRequest(w: World, url: string) {
  const source = w.write(
    "../bare.ts",
    `const messages = [{ role: "system", content: "." }, { role: "user", content: process.argv[2] }];
    const body = JSON.stringify({ model: "tiny", stream: true, messages });
    const response = await fetch("${url}/chat/completions", { method: "POST", body });
    await Bun.write(Bun.stdout, await response.text());`,
  );
  const outfile = join(w.root, "bare");
  const flags = ["--compile", "--minify", "--bytecode", "--format=esm"];
  Bun.spawnSync([process.execPath, "build", ...flags, source, "--outfile", outfile], {
    cwd: w.root,
  });
  return (prompt: string) => ({ command: [outfile, prompt], env: w.env });
}
