import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE, ROOT } from "../../build/compile.ts";
import { fakeModel } from "../support/fake-model.ts";
import { KEY } from "../support/terminal.ts";
import { world } from "../support/world.ts";
import { open } from "./open.ts";

/** A copy in which every path that the build baked in leads nowhere, as on another machine. */
function withoutCheckout(path: string) {
  const bytes = readFileSync(EXECUTABLE);
  const modules = join(ROOT, "node_modules");
  for (let at = bytes.indexOf(modules); at >= 0; at = bytes.indexOf(modules, at + 1)) {
    bytes.write("_", at + 1);
  }
  writeFileSync(path, bytes, { mode: 0o755 });
  return path;
}

test("the executable draws with no node_modules and no terminfo", async () => {
  using model = fakeModel(["A\ttab, 語 and code:\n\n```ts\nconst a = 1;\n```"]);
  using w = world({ model });
  const program = withoutCheckout(join(w.root, "skein"));
  using t = await open(w, [], { program, env: { TERM: "unheard-of", PATH: "" } });
  t.type("hello\r");
  await t.sees(/A +tab, 語 and code:\n\n +const a = 1;/);
  t.type("/resume\r");
  await t.sees("There is no other session yet.");
  t.type(KEY.ctrl("c"), KEY.ctrl("c"));
  expect(await t.exited).toBe(0);
});
