import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Call, toolWorld } from "../../support/calls.ts";

const FILE = "../home/memory.md";
const memory = (action: string, content?: string): Call => ["memory", { action, content }];

test("facts are added and removed with no approval, among the user's own lines", async () => {
  using w = toolWorld({ files: { [FILE]: "\ufeff# Me\r\n\r\n* Uses vim\r\n* Uses zsh" } });
  const [, , unclear, , missing, list] = await w.call([
    memory("add", "prefers\n tabs"),
    memory("add", "- uses VIM"),
    memory("remove", "uses"),
    memory("remove", "ZSH"),
    memory("remove", "emacs"),
    memory("list"),
  ]);
  expect(unclear.text).toStartWith('2 facts have "uses"');
  expect(missing.is_error).toBe(true);
  expect(w.read(FILE)).toBe("# Me\n\n* Uses vim\n- prefers tabs\n");
  expect(`${list.text}\n`).toBe(w.read(FILE));
  expect(statSync(join(w.workspace, FILE)).mode & 0o777).toBe(0o600);
});

test("a read-only session can list memory but not change it", async () => {
  using w = toolWorld({ files: { [FILE]: "- a\n" }, flags: ["--permissions", "read-only"] });
  const [added, list] = await w.call([memory("add", "b"), memory("list")]);
  expect(added.text).toStartWith("Denied");
  expect(list.text).toBe("- a");
});

test("a full memory refuses more, and loses nothing", async () => {
  const full = `- ${"x".repeat(9_000)}\n- last\n`;
  using w = toolWorld({ files: { [FILE]: full } });
  const added = await w.run(["memory", "add", "more"]);
  expect([added.code, w.read(FILE)]).toEqual([1, full]);
  expect(added.stderr).toContain("over its limit");
  expect((await w.run(["-p", "hi"])).stderr).toContain("first 8,000 characters");
  await w.run(["-p", "/memory remove xxx"]);
  expect((await w.json(["memory"])).text).toBe("- last");
});

test("writers at the same moment keep each other's facts", async () => {
  using w = toolWorld();
  const facts = (writer) => Array.from({ length: 25 }, (_, n) => `fact ${writer}${n}`);
  const lines = (writer) => facts(writer).map((fact) => `/memory add ${fact}\n`);
  await Promise.all([..."abcd"].map((n) => w.run(["--headless"], { stdin: lines(n).join("") })));
  const expected = [..."abcd"].flatMap(facts).map((fact) => `- ${fact}`);
  expect(w.read(FILE).trim().split("\n").sort()).toEqual(expected.sort());
});
