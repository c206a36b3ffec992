// A macro: it runs during the build, and only what it returns is in the executable.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const PAGE = join(import.meta.dir, "page");

export function bundlePage(): Record<"document" | "script" | "style" | "icon", string> {
  return {
    document: readFileSync(join(PAGE, "index.html"), "utf8"),
    script: bundle("main.ts"),
    style: bundle("style/index.css"),
    icon: readFileSync(join(PAGE, "icon.svg"), "utf8"),
  };
}

/** In a process of its own, since a macro cannot use the bundler that is running it. */
function bundle(entry: string): string {
  const command = [process.execPath, "build", "--minify", "--target=browser", entry];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: PAGE });
  if (!success) throw new Error(`The page's ${entry} did not build:\n${stderr}`);
  return stdout.toString();
}
