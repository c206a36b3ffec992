// A home that the first release wrote. Every later one must open it whole, so never edit it.
import { expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fakeModel } from "../support/fake-model.ts";
import { jsonLines, world } from "../support/world.ts";

const HOME = join(import.meta.dir, "fixtures", "format-1");
const IDS = {
  main: "main",
  fork: "30daa263",
  agent: "35edf39e",
  imported: "26279eb0",
  apis: "apis",
};

function goldenWorld(origin = "http://127.0.0.1:1") {
  const w = world();
  cpSync(HOME, w.home, { recursive: true });
  const config = join(w.home, "config.toml");
  w.write(config, w.read(config).replaceAll("http://127.0.0.1:8080", origin));
  return w;
}

test("it holds every type of entry, and every record verifies", async () => {
  using w = goldenWorld();
  const types = Object.values(IDS).flatMap((id) => w.entries(id).map(({ type }) => type));
  expect([...new Set(types)].sort().join(" ")).toBe(
    "edit fact header message request setup snapshot state",
  );
  for (const id of Object.values(IDS)) {
    expect(await w.json(["session", "verify", id])).toMatchObject({ ok: true, problems: [] });
  }
  expect(jsonLines((await w.run(["session", "requests", IDS.apis])).stdout)).toHaveLength(10);
});

test("its sessions and tasks are listed", async () => {
  using w = goldenWorld();
  const { sessions } = await w.json(["session", "list", "--all"]);
  expect(sessions.map(({ title }) => title).sort()).toEqual([
    "An old chat",
    "Fork: Lantern repair",
    "Lantern repair",
    "Read it through chat",
  ]);
  expect((await w.run(["tasks"])).stdout).toContain("Tag the release");
});

test.each([
  ["a compacted prompt", "kerosene", IDS.main],
  ["a rewound prompt", "mirror", IDS.main],
  ["the middle of a spilled output", "paraffin", IDS.main],
  ["what was cleared", "google", IDS.apis],
  ["an import", "lighthouse", IDS.imported],
])("search finds %s", async (_, query, id) => {
  using w = goldenWorld();
  const role = query === "paraffin" ? ["--role-filter", "tool_result"] : [];
  const { results } = await w.json(["search", query, ...role]);
  expect(results.map(({ session_id }) => session_id)).toEqual([id]);
});

test("every session resumes as it was left, and its old lines stay as they are", async () => {
  using model = fakeModel();
  using w = goldenWorld(model.origin);
  const sent = {};
  for (const [name, id] of Object.entries(IDS)) {
    expect((await w.run(["--resume", id, "--cwd", ".", "-p", "Go on."])).code).toBe(0);
    sent[name] = model.requests.at(-1);
    const old = readFileSync(join(HOME, "sessions", id, "session.jsonl"), "utf8");
    expect(w.read(w.recordPath(id))).toStartWith(old);
    expect((await w.run(["session", "verify", id])).code).toBe(0);
  }
  for (const { raw } of [sent.main, sent.fork]) {
    for (const kept of ["Never use kerosene", "must be cotton", "polish the glass"]) {
      expect(raw).toContain(kept);
    }
    expect(raw).not.toContain("mirror");
  }
  expect(sent.agent.raw).toContain("One wick.");
  expect(sent.imported.raw).toContain("It stays.");
  expect(sent.apis.raw).toContain("on Fridays");
  expect(sent.apis.raw).not.toContain("Read it through");
  expect(sent.apis.raw).toContain("Review, and change nothing.");
  expect([sent.apis.path, sent.apis.body.tools.length]).toEqual(["/api/chat", 2]);
});

test("its rewind data still restores a file", async () => {
  using w = goldenWorld();
  // The record names the file by its real path, which is moved into this test's folder.
  const record = w.read(w.recordPath(IDS.main)).replaceAll("/project", w.workspace);
  w.write(w.recordPath(IDS.main), record);
  w.write("wick.txt", "long\n");
  const { seq } = w.entries(IDS.main).find(({ message }) => message?.role === "user");
  await w.run(["--resume", IDS.main, "-p", `/rewind ${seq} files`]);
  expect(w.read("wick.txt")).toBe("short\n");
});
