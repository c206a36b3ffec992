import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fakeModel } from "../../support/fake-model.ts";
import { KEY, terminal } from "../../support/terminal.ts";
import { jsonLines, until, world } from "../../support/world.ts";
import { lastSent, say, writes } from "../sessions/support.ts";

test("each line is a turn or a command, with a BOM, CRLF and blank lines", async () => {
  using model = fakeModel(["A", "B", "C"]);
  using w = world({ model });
  const stdin =
    "\ufeff/rename Mine\r\none\r\n\r\n  \r\n/nope\r\n/NEW\r\n/etc/hosts is odd\r\n/resume s\r\nthree\r\n/quit\r\nnever";
  const { code, stdout, stderr } = await w.run(["--headless", "--session-id", "s"], { stdin });
  expect(stdout).toMatch(/^Renamed to "Mine".\nA\nNew session.*\nB\nC\n$/);
  expect(stderr).toContain("no command /nope");
  expect(lastSent(model)).toBe("one\nA\nthree");
  expect([code, w.sessions().length]).toEqual([0, 2]);
});

test("a script's exit status tells of a failed turn, and nothing is approved for it", async () => {
  using model = fakeModel([{ error: { status: 401 } }, writes("a.txt", "x"), "end"]);
  using w = world({ model });
  const { code, stdout } = await w.run(["--headless", "--json"], { stdin: "one\ntwo" });
  const results = jsonLines(stdout).filter(({ type }) => type === "result");
  expect([code, ...results.map(({ status }) => status)]).toEqual([1, "error", "ok"]);
  expect(existsSync(join(w.workspace, "a.txt"))).toBe(false);
  expect(await w.json(["--headless"], { stdin: "" })).toMatchObject({
    type: "result",
    status: "ok",
  });
});

test("an idle window holds no lock, and is told of a widening and of a delete", async () => {
  using model = fakeModel();
  using w = world({ model });
  const { child, output, done } = w.spawn(["--headless", "--session-id", "s"], { stdin: "open" });
  const send = async (line: string, expected: RegExp) => {
    child.stdin.write(`${line}\n`);
    await until(() => expected.test(output.stdout + output.stderr));
  };
  await send("one", /done/);
  expect((await say(w, "s", "from elsewhere", "--permissions", "full")).code).toBe(0);
  await send("two", /done\ndone/);
  expect(output.stderr).toContain("widened this session's permissions from ask to full");
  expect(lastSent(model)).toContain("from elsewhere");
  expect((await w.run(["session", "delete", "s", "--yes"])).code).toBe(0);
  await send("three", /was deleted/);
  expect(w.sessions()).toEqual([]);
  await send("/new\nfour", /New session.*\ndone/);
  child.stdin.end();
  await done;
  expect(w.sessions()).toEqual([expect.stringMatching(/^[0-9a-f]{8}$/)]);
});

test("Ctrl+C ends a script, and its later lines never run", async () => {
  using model = fakeModel([{ text: "half", stall: true }]);
  using w = world({ model });
  const { child, done } = w.spawn(["--headless"], { stdin: "one\ntwo\n" });
  await until(() => model.requests.length);
  child.kill("SIGINT");
  expect([(await done).code, model.requests.length]).toEqual([130, 1]);
});

test("on a terminal it asks for approval, and Ctrl+C stops only the turn", async () => {
  using model = fakeModel([writes("a.txt", "x"), "written", { stall: true }, "still here"]);
  using w = world({ model });
  using t = terminal(w, ["--headless"]);
  await t.sees(/>$/);
  t.type("write it", KEY.enter);
  await t.sees("Yes, once");
  t.type(KEY.down, KEY.enter);
  await t.sees(/written\n>$/);
  expect(w.read("a.txt")).toBe("x");
  t.type("hang", KEY.enter);
  await until(() => model.requests.length === 3);
  t.type(KEY.ctrl("c"));
  await t.sees(/Interrupted.\n>$/);
  t.type("mistake", KEY.ctrl("c"), "again", KEY.enter);
  await t.sees(/still here\n>$/);
  expect(lastSent(model)).not.toContain("mistake");
  t.type(KEY.ctrl("d"));
  expect(await t.exited).toBe(0);
});
