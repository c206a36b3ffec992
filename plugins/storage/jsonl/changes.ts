// Finding changed sessions without a stat of every record. Writers note their session in a
// journal, and the sessions folder's own time shows when one was added or removed by hand. The
// rest (a record edited in place, a crash just before the note) is found by a sweep of them all.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Changes, isSafeName } from "../../../core/index.ts";
import { FILE_MODE, FOLDER_MODE, type Layout, sizeOf, statOf } from "./layout.ts";

/** A profile this small is swept on every read. */
const ALWAYS_SWEEP_UP_TO = 500;
const SWEEP_EVERY_MS = 10 * 60_000;
const MAX_JOURNAL_BYTES = 1024 * 1024;

interface Cursor {
  /** Tells one journal from the next. */
  journal: string;
  offset: number;
  folderTime: number;
  sweptAt: number;
  sessions: number;
}

/** Notes how the sessions folder's time moved, so that a reader need not take it for a hand's work. */
export function makeFolder(layout: Layout, id: string): void {
  const before = folderTime(layout);
  mkdirSync(layout.folder(id), { recursive: true, mode: FOLDER_MODE });
  noteChange(layout, `@${before} ${folderTime(layout)}`);
}

/** `line` is a session's id, or a move of the folder's time. */
export function noteChange({ journal }: Layout, line: string): void {
  try {
    const size = sizeOf(journal);
    if (size === undefined) mkdirSync(dirname(journal), { recursive: true, mode: FOLDER_MODE });
    const fresh = size === undefined || size > MAX_JOURNAL_BYTES;
    if (fresh) rmSync(journal, { force: true });
    appendFileSync(journal, `${fresh ? `#${crypto.randomUUID()}\n` : ""}${line}\n`, {
      mode: FILE_MODE,
    });
  } catch {
    // The journal only saves time, so it must not fail a turn. The next sweep finds the change.
    return;
  }
}

export function changesSince(layout: Layout, cursor: string | undefined): Changes {
  const last: Cursor | undefined = cursor === undefined ? undefined : JSON.parse(cursor);
  // Read before the records are, so that a write in between is reported again next time.
  const text = statOf(layout.journal)?.isFile() ? readFileSync(layout.journal, "latin1") : "";
  const now = {
    journal: text.slice(0, text.indexOf("\n") + 1),
    offset: text.lastIndexOf("\n") + 1,
    folderTime: folderTime(layout),
  };
  const sweep =
    last?.journal !== now.journal ||
    last.offset > now.offset ||
    last.sessions <= ALWAYS_SWEEP_UP_TO ||
    Math.abs(Date.now() - last.sweptAt) > SWEEP_EVERY_MS;
  if (sweep) {
    const changed = versions(layout, layout.folders());
    const next: Cursor = { ...now, sweptAt: Date.now(), sessions: changed.length };
    return { cursor: JSON.stringify(next), changed, all: changed.map(({ id }) => id) };
  }

  const lines = text.slice(last.offset, now.offset).split("\n");
  const noted = [...new Set(lines)].filter(isSafeName);
  const explainedTime = lines.reduce(
    (time, line) => (line.startsWith(`@${time} `) ? Number(line.split(" ")[1]) : time),
    last.folderTime,
  );
  const changed = versions(layout, noted);
  const next = JSON.stringify({ ...last, ...now });
  if (explainedTime === now.folderTime && changed.length === noted.length) {
    return { cursor: next, changed };
  }
  const gone = noted.filter((id) => !existsSync(layout.record(id)));
  return { cursor: next, changed, all: layout.folders().filter((id) => !gone.includes(id)) };
}

function folderTime(layout: Layout): number {
  return statOf(layout.sessions)?.mtimeMs ?? 0;
}

function versions(layout: Layout, ids: readonly string[]): Changes["changed"] {
  return ids.flatMap((id) => {
    const stat = statOf(layout.record(id));
    return stat ? [{ id, version: `${stat.size}:${stat.mtimeMs}` }] : [];
  });
}
