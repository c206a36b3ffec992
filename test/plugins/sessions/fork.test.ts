import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { forkTitle } from "../../../plugins/sessions/fork/fork.ts";
import { fakeModel } from "../../support/fake-model.ts";
import { reply, toolCall, toolResult, writeBlob, writeRecord } from "../../support/records.ts";
import { KEY, terminal } from "../../support/terminal.ts";
import { until, world } from "../../support/world.ts";
import { lastSent, say } from "./support.ts";

test("a fork keeps its ids and spill files, and outlives its parent", async () => {
  using model = fakeModel([{ calls: [{ name: "read", arguments: { path: "blob:big" } }] }]);
  using w = world({ model });
  const items = ["one", toolCall("bash", {}), toolResult("bash", "excerpt", "big"), reply("two")];
  writeRecord(w.home, "p", items, { workspace: w.workspace });
  writeBlob(w.home, "p", "big", "the whole output");
  const { session_id: id } = await w.json(["session", "fork", "p"]);
  const [header, , edit] = w.entries(id);
  expect(header).toMatchObject({ seq: 7, parent: { id: "p", seq: 6 }, root: { id: "p" } });
  expect(edit.changes[0].insert.map(({ id }) => id)).toEqual(["3", "4", "5", "6"]);
  expect((await w.json(["session", "show", id])).title).toBe("Fork: one");

  await w.run(["session", "delete", "p", "--yes"]);
  await say(w, id, "three");
  expect(lastSent(model)).toMatch(/one.*excerpt.*two.*three.*the whole output/s);
  expect((await w.run(["session", "verify", id])).code).toBe(0);
});

test("a fork between a call and its result is valid, and has today's permissions", async () => {
  using model = fakeModel([{ calls: [{ name: "bash", arguments: { command: "true" } }] }, "later"]);
  using w = world({ model });
  await say(w, "p", "one", "--permissions", "full");
  await say(w, "p", "two", "--permissions", "read-only");
  const { seq } = w.entries("p").find(({ message }) => message?.role === "assistant");
  const { session_id: id } = await w.json(["session", "fork", "p", "--at", String(seq)]);
  expect((await say(w, id, "other way")).code).toBe(0);
  expect(lastSent(model)).toMatch(/^one\n.*no result yet.*other way$/s);
  expect(lastSent(model)).not.toMatch(/later|two/);
  expect((await w.json(["session", "show", id])).permissions).toBe("read-only");
  for (const at of ["0", "999", "1.5"]) {
    expect((await w.run(["session", "fork", "p", "--at", at])).code).toBe(2);
  }
});

test("a session can be forked while its turn runs elsewhere", async () => {
  const { promise: wait, resolve } = Promise.withResolvers();
  using model = fakeModel([{ text: "slow", wait }]);
  using w = world({ model });
  const turn = say(w, "p", "one");
  await until(() => model.requests.length);
  const { session_id: id } = await w.json(["session", "fork", "p"]);
  expect((await say(w, id, "two")).code).toBe(0);
  resolve(0);
  expect((await turn).code).toBe(0);
});

test("a fork costs the live context, not the history", async () => {
  using w = world();
  const clear = { type: "edit" as const, reason: "clear", changes: [{ remove: ["4"] }] };
  writeRecord(w.home, "p", ["title", "x".repeat(500_000), clear, "small"]);
  writeBlob(w.home, "p", "unused", "x");
  const { session_id: id } = await w.json(["session", "fork", "p"]);
  expect(statSync(w.recordPath(id)).size).toBeLessThan(2_000);
  expect(
    statSync(w.recordPath(id).replace("session.jsonl", "tool-results"), { throwIfNoEntry: false }),
  ).toBeUndefined();
});

test("/fork offers the earlier prompts, and goes on in the fork with that prompt to edit", async () => {
  using model = fakeModel(["forked reply"]);
  using w = world({ model });
  writeRecord(w.home, "p", ["one", reply("a"), "two", reply("b")], { workspace: w.workspace });
  using t = terminal(w, ["--headless", "-r", "p"]);
  await t.sees(/>$/);
  t.type("/fork", KEY.enter);
  await t.sees("Before: two");
  t.type(KEY.down, KEY.enter);
  await t.sees(/> two$/);
  t.type(" again", KEY.enter);
  await t.sees("forked reply");
  expect(lastSent(model)).toBe("one\na\ntwo again");
  expect(w.entries("p")).toHaveLength(6);
});

test("a fork of a fork is told from both", () => {
  expect(forkTitle(forkTitle(forkTitle("Parser")))).toBe("Fork 3: Parser");
});
