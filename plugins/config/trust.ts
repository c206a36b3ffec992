// What the user has trusted: one file in the profile for each workspace.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { count, spelledOut } from "../render/text.ts";
import type { Difference, Fingerprint } from "./fingerprint.ts";
import { trustFolder } from "./profile.ts";

const LINES_SHOWN = 20;

export interface Subject {
  /** The profile's folder. */
  home: string;
  workspace: string;
  /** The workspace's `.skein/`. */
  folder: string;
}

export const RIGHTS =
  "Its plugins and MCP servers run with your full rights, and its settings can change where your code and keys are sent.";

function fileOf({ home, workspace }: Subject): string {
  return join(trustFolder(home), `${Bun.SHA256.hash(workspace, "hex").slice(0, 32)}.json`);
}

export function readTrusted(subject: Subject): Fingerprint | undefined {
  try {
    return JSON.parse(readFileSync(fileOf(subject), "utf8")).files ?? undefined;
  } catch {
    // Absent or damaged, it trusts nothing, and the user is asked.
    return undefined;
  }
}

export function saveTrusted(subject: Subject, files: Fingerprint): void {
  const file = fileOf(subject);
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify({ workspace: subject.workspace, files }), { mode: 0o600 });
  renameSync(draft, file);
}

export function revokeTrust(subject: Subject): void {
  rmSync(fileOf(subject), { force: true });
}

/** One line for each file, but one for a whole `node_modules`. What can run comes before skills. */
export function listDifferences(all: readonly Difference[]): string {
  const groups = Map.groupBy(all, ({ path }) => path.replace(/(?<=(^|\/)node_modules\/).*/s, ""));
  const isSkill = (path: string): number => Number(path.startsWith(".skein/skills/"));
  const lines = [...groups]
    .sort(([a], [b]) => isSkill(a) - isSkill(b))
    .map(([path, members]) => {
      const what = path.endsWith("/") ? count(members.length, "file") : members[0]?.change;
      return `  ${spelledOut(path).replace(/[\n\t]/g, " ")} (${what})`;
    });
  const hidden = lines.splice(LINES_SHOWN).length;
  return [...lines, ...(hidden > 0 ? [`  and ${hidden} more`] : [])].join("\n");
}
