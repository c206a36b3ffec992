import { expect, test } from "bun:test";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fakeModel } from "../../support/fake-model.ts";
import { writeRecord } from "../../support/records.ts";
import { KEY, terminal } from "../../support/terminal.ts";
import { world } from "../../support/world.ts";
import { folder, git, lastSent, listed, repository, say, writes } from "./support.ts";

test("a resume restores the model, the folder and the restrictions, and flags win", async () => {
  using model = fakeModel(["ok", writes("a.txt", "1"), "ok", writes("a.txt", "2"), "ok"]);
  using w = world({ model });
  await say(w, "abc", "one", "--permissions", "read-only", "-m", "fake/other");
  const cwd = folder(w, "elsewhere");
  await w.run(["-r", "ab", "-p", "write"], { cwd });
  expect(model.requests.at(-1)?.body.model).toBe("other");
  expect(existsSync(join(w.workspace, "a.txt"))).toBe(false);
  const widened = await w.run(["-r", "ab", "-p", "write", "--permissions", "full"], { cwd });
  expect(w.read("a.txt")).toBe("2");
  expect(widened.stderr).not.toContain("full permissions");
  expect((await w.run(["-r", "ab", "-p", "again"])).stderr).toContain("full permissions");
});

test("--continue and the list never cross projects whose paths look alike", async () => {
  using model = fakeModel();
  using w = world({ model });
  const names = ["a-b", "a/b", "项目", "工程"];
  for (const [at, name] of names.entries()) {
    writeRecord(w.home, `s${at}`, [name], { workspace: folder(w, name) });
  }
  for (const [at, name] of names.entries()) {
    const cwd = folder(w, name);
    expect(await listed(w, [], cwd)).toEqual([`s${at}`]);
    expect((await w.json(["-c", "-p", "more"], { cwd })).session_id).toBe(`s${at}`);
  }
  const none = await w.run(["-c", "-p", "more"]);
  expect(none).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no session to continue"),
  });
});

test("worktrees are listed together, and each continues its own session first", async () => {
  using model = fakeModel();
  using w = world({ model });
  const main = repository(w, "project");
  git(w, main, "worktree", "add", "-b", "fix", "../linked");
  const linked = join(w.root, "linked");
  await w.run(["--session-id", "in-main", "-p", "one"], { cwd: main });
  await w.run(["--session-id", "in-linked", "-p", "two"], { cwd: linked });
  expect((await w.run(["session", "list"], { cwd: main })).stdout).toContain(
    "linked (worktree fix)",
  );
  expect((await w.json(["-c", "-p", "more"], { cwd: main })).session_id).toBe("in-main");

  git(w, linked, "checkout", "-b", "other");
  const resumed = await w.run(["-r", "in-linked", "-p", "more"], { cwd: main });
  expect(resumed.stderr).toContain('branch changed from "fix" to "other"');
  expect(lastSent(model)).toContain('branch changed from "fix" to "other"');
  expect((await w.json(["session", "show", "in-linked"])).workspace).toBe(linked);
  await w.run(["-r", "in-linked", "-p", "again"], { cwd: main });
  expect(lastSent(model).match(/branch changed/g)).toHaveLength(1);

  git(w, main, "worktree", "remove", "../linked");
  expect(await listed(w, [], main)).toEqual(["in-linked", "in-main"]);
  const refused = await w.run(["-r", "in-linked", "-p", "more"], { cwd: main });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("--cwd") });
});

function emptyRepository(w, name) {
  git(w, folder(w, name), "init");
  return folder(w, name);
}

test.each([
  ["repository", repository],
  ["repository with no commit", emptyRepository],
  ["plain folder", folder],
])(
  "a moved %s keeps its sessions, and --cwd rebinds one and tells the model",
  async (_, project) => {
    using model = fakeModel();
    using w = world({ model });
    const [old, moved] = [project(w, "old"), join(w.root, "moved")];
    await w.run(["--session-id", "s", "-p", "one"], { cwd: old });
    renameSync(old, moved);
    expect(await listed(w, [], moved)).toEqual(["s"]);
    expect(await listed(w, [], project(w, "stranger"))).toEqual([]);
    expect((await w.run(["-r", "s", "--cwd", moved, "-p", "two"])).code).toBe(0);
    expect(lastSent(model)).toContain(`moved from ${old} to ${moved}`);
    expect((await w.run(["-r", "s", "-p", "three"])).code).toBe(0);
    expect((await w.run(["session", "verify", "s"])).code).toBe(0);
  },
);

test("the picker reaches other workspaces, and offers to rebind a folder that is gone", async () => {
  using model = fakeModel(["the answer"]);
  using w = world({ model });
  writeRecord(w.home, "here", ["local work"], { workspace: w.workspace });
  writeRecord(w.home, "away", ["distant work"], { workspace: "/gone", at: "2025-02-01T00:00:00Z" });
  using t = terminal(w, ["-r", "-p", "go on"]);
  expect(await t.sees("All workspaces")).not.toContain("distant");
  t.type(KEY.up, KEY.enter);
  await t.sees("distant work");
  t.type(KEY.enter);
  await t.sees("Another folder");
  t.type(KEY.enter);
  await t.sees("the answer");
  expect(await t.exited).toBe(0);
  expect(await listed(w)).toEqual(["away", "here"]);
});

test("the picker finds a session by what was said in it", async () => {
  using model = fakeModel(["the answer"]);
  using w = world({ model });
  writeRecord(w.home, "one", ["first", "about marmalade"], { workspace: folder(w, "other") });
  writeRecord(w.home, "two", ["second"], { workspace: w.workspace });
  using t = terminal(w, ["-r", "-p", "go on"]);
  await t.sees("Search what was said");
  t.type(KEY.down, KEY.enter);
  await t.sees("Search for");
  t.type("marmalade", KEY.enter);
  await t.sees("Back to the list");
  t.type(KEY.enter);
  await t.sees("Session one");
});

test("with no terminal, --resume needs an id, and an ambiguous one lists the candidates", async () => {
  using w = world();
  writeRecord(w.home, "ab1", ["one"]);
  writeRecord(w.home, "ab2", ["two"]);
  expect((await w.run(["-r", "-p", "hi"])).code).toBe(2);
  const ambiguous = await w.run(["session", "show", "ab"]);
  expect(ambiguous).toMatchObject({ code: 2, stderr: expect.stringContaining("ab1, ab2") });
  expect((await w.run(["session", "delete", "../home", "--yes"])).code).toBe(2);
  expect((await w.run(["session", "list", "--profile", "../x"])).code).toBe(2);
  expect(await listed(w, ["--all", "--profile", "work"])).toEqual([]);
});

test("show gives tokens, cache hits and the title, with no index", async () => {
  using model = fakeModel([{ text: "hello", usage: { input: 2000, output: 30, cached: 1500 } }]);
  using w = world({ model });
  await say(w, "s", "first  words");
  rmSync(join(w.home, "state"), { recursive: true });
  w.write(join(w.home, "state"), "a file where the folder should be");
  const { stdout } = await w.run(["session", "show", "s"]);
  expect(stdout).toMatch(/Title +first words/);
  expect(stdout).toMatch(/Tokens +2,000 in, 30 out\nCache hits +1,500 tokens, 75%/);
  expect((await say(w, "s", "more")).code).toBe(0);
  expect((await say(w, "s", "/session delete")).code).toBe(2);
});

test("a new folder never inherits the sessions of one that was removed", async () => {
  using model = fakeModel();
  using w = world({ model });
  await w.run(["-p", "one"], { cwd: folder(w, "old") });
  rmSync(join(w.root, "old"), { recursive: true });
  expect(await listed(w, [], folder(w, "new"))).toEqual([]);
});

test("--role on a resume takes the old role's tool restriction away, but never the user's", async () => {
  using model = fakeModel();
  using w = world({ model });
  w.write(join(w.home, "roles/review.md"), "---\ntools: read, grep\n---\nReview.");
  w.write(join(w.home, "roles/plain.md"), "Be plain.");
  const rules = async (id, ...flags) => {
    expect((await say(w, id, "hi", ...flags)).code).toBe(0);
    const { role, only_tools } = w.entries(id).findLast(({ setup }) => setup).setup;
    return [role, only_tools];
  };
  expect(await rules("a", "--role", "review")).toEqual(["review", ["read", "grep"]]);
  expect(await rules("a", "--role", "plain")).toEqual(["plain", undefined]);
  await rules("a", "--role", "review");
  expect(await rules("a", "--role", "none")).toEqual([undefined, undefined]);
  await rules("b", "--role", "review", "--tools", "read");
  expect(await rules("b", "--role", "plain")).toEqual(["plain", ["read"]]);
});
