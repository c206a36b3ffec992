import { expect, test } from "bun:test";
import { toolWorld } from "../../support/calls.ts";

test("tasks live in the record, and the shell lists the open ones of every session", async () => {
  using w = toolWorld({ flags: ["--permissions", "read-only"] });
  const [, moved, bad] = await w.call([
    ["tasks", { add: ["write it", "test it", "ship it"] }],
    ["tasks", { done: [1], start: [2] }],
    ["tasks", { add: ["lost"], done: [9] }],
  ]);
  expect(moved.text).toBe("[x] 1. write it\n[>] 2. test it\n[ ] 3. ship it");
  expect(bad.text).toBe("There is no task 9. Nothing was changed.");
  await w.call([["tasks", { add: ["other"] }]]);
  const dropped = await w.run(["--resume", "s1", "-p", "/tasks drop 3"]);
  expect(dropped.stdout).toBe("[x] 1. write it\n[>] 2. test it\n[-] 3. ship it\n");
  expect((await w.json(["tasks"])).tasks).toMatchObject([
    { session_id: "s2", id: 1, text: "other", status: "open" },
    { session_id: "s1", id: 2, text: "test it", status: "in_progress" },
  ]);
});

test("the list is bounded, and looking at an empty one creates nothing", async () => {
  using w = toolWorld();
  expect((await w.run(["-p", "/tasks"])).stdout).toBe("No tasks.\n");
  expect((await w.run(["tasks"])).stdout).toBe("No open tasks.\n");
  expect(w.sessions()).toEqual([]);
  const ids = Array.from({ length: 100 }, (_, n) => n + 1);
  const [, refused, trimmed] = await w.call([
    ["tasks", { add: ids.map(String) }],
    ["tasks", { add: ["one too many"] }],
    ["tasks", { done: ids, add: ["next"] }],
  ]);
  expect(refused.text).toStartWith("At most 100");
  expect(trimmed.text.split("\n")).toHaveLength(31);
  expect(trimmed.text).toEndWith("[ ] 101. next");
});
