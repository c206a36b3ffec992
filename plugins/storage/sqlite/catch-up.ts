// Bringing the sessions table up to date with the records. Several processes may do so at once:
// each reads with no lock, and a row is written only if nobody changed it in between.
import type { Database } from "bun:sqlite";
import type { Changes, Json, Store } from "../../../core/index.ts";
import type { Progress } from "../../contracts/index.ts";
import { decoded, readMeta, write, writeMeta } from "./database.ts";
import { type Bookmark, type Scanned, scan } from "./scan.ts";
import type { Summary } from "./summary.ts";

type Changed = Changes["changed"][number];
type Row = Omit<Summary, "usage" | "values"> & Bookmark & { key: number; usage: string };

interface Update extends Changed {
  before?: Row;
  /** Absent when the record is gone. */
  after?: Scanned & { continues: boolean };
}

const BATCH_SESSIONS = 250;

const COLUMNS = `id uuid source parent_id parent_uuid relation lineage title model workspace
  repository branch origin created_at updated_at messages usage
  version cursor last_start last_checksum checksum key`.split(/\s+/);
const SAVE = `INSERT OR REPLACE INTO sessions (${COLUMNS}) VALUES (${COLUMNS.map((name) => `$${name}`)})`;

export async function catchUp(
  db: Database,
  store: Store,
  progress?: (progress: Progress) => void,
): Promise<void> {
  const cursor = readMeta(db, "changes");
  const changes = await store.changes(cursor);
  const due = dueOf(db, changes);
  const total = due.length;
  let done = 0;
  while (due.length > 0) {
    const updates: Update[] = [];
    for (const changed of due.splice(0, BATCH_SESSIONS)) {
      progress?.({ label: "Reading sessions", done: Math.min(done++, total - 1), total });
      const before = rowOf(db, changed.id);
      const after = await scan(store, changed.id, before && decoded(() => scannedOf(db, before)));
      updates.push({ ...changed, before, after });
    }
    due.push(...write(db, () => updates.filter((update) => !apply(db, update))).map(changedOf));
    // Lets signals and screens have their turn during a long rebuild.
    if (due.length > 0) await new Promise(setImmediate);
  }
  if (total > 0) progress?.({ label: "Reading sessions", done: total, total });
  if (changes.cursor !== cursor) writeMeta(db, "changes", changes.cursor);
}

/** Those that changed, appeared or vanished. The store has the last word on each, when it is read. */
function dueOf(db: Database, { changed, all }: Changes): Changed[] {
  const versionOf = db.query<{ version: string }, [string]>(
    "SELECT version FROM sessions WHERE id = ?",
  );
  const due = changed.filter(({ id, version }) => versionOf.get(id)?.version !== version);
  if (!all) return due;
  // As one text: ten thousand rows would cost several times as much.
  const ids = db.query<{ ids: string | null }, []>("SELECT group_concat(id) AS ids FROM sessions");
  const differing = new Set(ids.get()?.ids?.split(","));
  for (const id of all) if (!differing.delete(id)) differing.add(id);
  for (const { id } of due) differing.delete(id);
  return [...due, ...Array.from(differing, (id) => ({ id, version: "" }))];
}

function changedOf({ id, version }: Update): Changed {
  return { id, version };
}

function rowOf(db: Database, id: string): Row | undefined {
  return db.query<Row, [string]>("SELECT * FROM sessions WHERE id = ?").get(id) ?? undefined;
}

function scannedOf(db: Database, row: Row): Scanned {
  const state = db
    .query<{ name: string; value: string }, [number]>("SELECT * FROM state WHERE session = ?")
    .all(row.key);
  const values = new Map<string, Json>(state.map(({ name, value }) => [name, JSON.parse(value)]));
  const { cursor, last_start, last_checksum, checksum, usage, ...columns } = row;
  return {
    summary: { ...columns, usage: JSON.parse(usage), values },
    bookmark: { cursor, last_start, last_checksum, checksum },
  };
}

/** False when another process got to the row first with something else, so it must be read again. */
function apply(db: Database, { id, version, before, after }: Update): boolean {
  const now = rowOf(db, id);
  if (now?.key !== before?.key || now?.checksum !== before?.checksum) {
    return now?.checksum === after?.bookmark.checksum;
  }
  if (now) db.query("DELETE FROM state WHERE session = ?").run(now.key);
  const postpone = db.query("INSERT OR IGNORE INTO backlog VALUES (?)");
  if (now && !after?.continues) {
    db.query("DELETE FROM sessions WHERE key = ?").run(now.key);
    postpone.run(now.key);
  }
  if (!after) return true;

  const { values, usage, ...columns } = after.summary;
  const title = values.get("title");
  const { lastInsertRowid: key } = db.query(SAVE).run({
    ...columns,
    ...after.bookmark,
    id,
    version,
    key: after.continues ? (now?.key ?? null) : null,
    title: typeof title === "string" && title.trim() !== "" ? title : null,
    usage: JSON.stringify(usage),
  });
  if (columns.source === "user") postpone.run(key);
  const keep = db.query("INSERT INTO state VALUES (?, ?, ?)");
  for (const [name, value] of values) keep.run(key, name, JSON.stringify(value));
  return true;
}
