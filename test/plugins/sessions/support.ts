import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { FakeModel } from "../../support/fake-model.ts";
import type { World } from "../../support/world.ts";

/** Runs a prompt or a slash command in the session `id`. */
export const say = (w: World, id: string, line: string, ...flags: string[]) =>
  w.run(["--session-id", id, "-p", line, ...flags]);

/** The last request's messages as one text, without the system prompt. */
export const lastSent = (model: FakeModel) =>
  (model.requests.at(-1)?.messages ?? [])
    .filter(({ role }) => role !== "system")
    .map(({ text }) => text)
    .join("\n");

export const listed = async (w: World, flags: string[] = [], cwd?: string) =>
  (await w.json(["session", "list", ...flags], { cwd })).sessions.map(({ id }) => id);

export const promptSeq = (w: World, id: string, text: string) =>
  w.entries(id).find(({ message }) => message?.content[0]?.text === text).seq;

export const writes = (path: string, content: string) => ({
  calls: [{ name: "write", arguments: { path, content } }],
});

export function folder(w: World, name: string) {
  mkdirSync(join(w.root, name), { recursive: true });
  return realpathSync(join(w.root, name));
}

export function git(w: World, cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  const { success, stderr } = Bun.spawnSync(["git", ...identity, ...args], { cwd, env: w.env });
  if (!success) throw new Error(stderr.toString());
}

export function repository(w: World, name: string) {
  const path = folder(w, name);
  git(w, path, "init", "-b", "main");
  git(w, path, "commit", "--allow-empty", "-m", name);
  return path;
}
