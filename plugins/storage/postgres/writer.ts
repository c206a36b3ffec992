// Two things keep a session to one writer. An advisory lock says who may write, and dies with its
// connection. Whoever takes it also signs the session's row, and every write checks that signature,
// so even a writer that has not noticed its loss can never write after another has begun.
import { hostname } from "node:os";
import { BusyError, checkName, type Holder, SkeinError, type Writer } from "../../../core/index.ts";
import { batches, type Text } from "./batches.ts";
import type { Connection, Value } from "./database.ts";
import { LARGEST_PAGE } from "./reading.ts";

const NEWLINE = Uint8Array.of(0x0a);

/** The row, while it still bears this writer's signature. */
const MINE = "key = $1::bigint AND holder = $2";
/** Holds the row, so that nobody can sign it between the check and the write. */
const WITH_MINE = `WITH mine AS (SELECT key FROM skein.sessions WHERE ${MINE} FOR SHARE)`;
/** Skips the wait for the disk. The log is written in order, so the next append makes it durable. */
const UNHURRIED = "set_config('synchronous_commit', 'off', true)";

const LOCK = `WITH signed AS (
    INSERT INTO skein.sessions (profile, id, holder)
    SELECT $1, $2, $3 WHERE pg_try_advisory_lock(hashtextextended($4, 0))
    ON CONFLICT (profile, id) DO UPDATE SET holder = excluded.holder RETURNING key, size
  )
  SELECT (SELECT key FROM signed), (SELECT size FROM signed),
    (SELECT holder FROM skein.sessions WHERE profile = $1 AND id = $2), ${UNHURRIED}`;

const UNLOCK = "SELECT pg_advisory_unlock(hashtextextended($1, 0))";

/** $3 is the size to publish, or null. The lines are cut from $5 at the offsets $6, by the lengths $7. */
const ADD_LINES = `WITH mine AS (
    UPDATE skein.sessions SET size = $3::bigint, changed_in = pg_current_xact_id() WHERE ${MINE} RETURNING key
  ), added AS (
    INSERT INTO skein.lines SELECT key, $4::bigint + at, substr($5::bytea, at + 1, length)
    FROM mine, unnest($6::text::int[], $7::text::int[]) AS line (at, length)
  )
  SELECT key FROM mine`;

export async function openWriter(
  connection: Connection,
  profile: string,
  id: string,
  surface: string,
): Promise<Writer> {
  const lock = `skein/${profile}/${checkName("a session id", id)}`;
  const here = connection.locks.get(lock);
  if (here) throw new BusyError(id, holderOf(here));
  const holder: Holder = { surface, pid: process.pid, host: hostname() };
  const signature = JSON.stringify({ ...holder, nonce: crypto.randomUUID() });
  connection.locks.set(lock, signature);
  try {
    const [row] = await connection.query<Record<"key" | "size" | "holder", string | null>>(LOCK, [
      profile,
      id,
      signature,
      lock,
    ]);
    if (!row?.key) throw new BusyError(id, holderOf(row?.holder));
    const size = row.size === null ? undefined : Number(row.size);
    return new RowWriter(connection, { profile, id, lock, key: row.key, signature }, size);
  } catch (error) {
    // A statement that fails is rolled back, but the lock that it took is not.
    if (!(error instanceof BusyError) && !connection.lost) await connection.query(UNLOCK, [lock]);
    connection.locks.delete(lock);
    throw error;
  }
}

class RowWriter implements Writer {
  #released = false;

  constructor(
    private readonly connection: Connection,
    private readonly held: Record<"profile" | "id" | "lock" | "key" | "signature", string>,
    /** `undefined` while there is no record. */
    private size: number | undefined,
  ) {}

  async create(lines: Iterable<Text> | AsyncIterable<Text>): Promise<number> {
    if (this.size !== undefined)
      throw new SkeinError("failed", `Session ${this.held.id} exists already.`);
    // An earlier create may have died part-way.
    await this.#change("DELETE FROM skein.lines USING mine WHERE session = key");
    let end = 0;
    for await (const { batch, last } of batches(lines))
      end = await this.#addLines(batch, end, last);
    return end;
  }

  async append(lines: readonly Text[]): Promise<number> {
    if (this.size === undefined) throw new SkeinError("not_found", "its record is gone");
    return this.#addLines(lines, this.size, true);
  }

  async appendBlob(name: string, bytes: Uint8Array): Promise<void> {
    // An empty blob is one empty piece, which the next piece takes the place of.
    for (let at = 0; at === 0 || at < bytes.length; at += LARGEST_PAGE) {
      await this.#change(
        `INSERT INTO skein.blobs SELECT key, $3::text, coalesce((
          SELECT start + length(bytes) FROM skein.blobs WHERE session = key AND name = $3::text
          ORDER BY start DESC LIMIT 1
        ), 0), $4::bytea FROM mine
        ON CONFLICT (session, name, start) DO UPDATE SET bytes = excluded.bytes`,
        checkName("a blob's name", name),
        bytes.subarray(at, at + LARGEST_PAGE),
      );
    }
  }

  async shareBlob(name: string, from: string): Promise<void> {
    const source = `FROM skein.blobs WHERE name = $3 AND session =
      (SELECT key FROM skein.sessions WHERE profile = $4 AND id = $5)`;
    const [row] = await this.#write<{ found: boolean }>(
      `${WITH_MINE}, shared AS (
        INSERT INTO skein.blobs SELECT (SELECT key FROM mine), name, start, bytes ${source}
        AND EXISTS (SELECT FROM mine WHERE NOT EXISTS (SELECT FROM skein.blobs WHERE session = key AND name = $3))
      ) SELECT EXISTS (SELECT ${source}) AS found, ${UNHURRIED} FROM mine`,
      [checkName("a blob's name", name), this.held.profile, from],
    );
    if (!row?.found) throw new SkeinError("not_found", `Session ${from} has no blob:${name}.`);
  }

  async removeBlob(name: string): Promise<void> {
    await this.#change(
      "DELETE FROM skein.blobs USING mine WHERE session = key AND name = $3",
      name,
    );
  }

  async delete(): Promise<void> {
    await this.#write(
      `WITH mine AS (UPDATE skein.sessions SET size = NULL WHERE ${MINE} RETURNING key),
        lines AS (DELETE FROM skein.lines USING mine WHERE session = key),
        blobs AS (DELETE FROM skein.blobs USING mine WHERE session = key),
        views AS (DELETE FROM skein.views USING mine WHERE session = key)
      SELECT key FROM mine`,
    );
    this.size = undefined;
  }

  async release(): Promise<void> {
    if (this.#released) return;
    this.#released = true;
    const { connection } = this;
    const { key, signature, lock } = this.held;
    try {
      if (this.size === undefined) {
        await connection.query(`DELETE FROM skein.sessions WHERE ${MINE} AND size IS NULL`, [
          key,
          signature,
        ]);
      }
      await connection.query(UNLOCK, [lock]);
    } catch {
      // Closing the connection is the other way to let go, and usually it is closed already.
      await connection.close();
    }
    connection.locks.delete(lock);
  }

  /** Resolves to the new end. Until a size is published, readers see no record. */
  async #addLines(lines: readonly Text[], start: number, publish: boolean): Promise<number> {
    const parts = lines.map((line) => (typeof line === "string" ? Buffer.from(line) : line));
    const offsets: number[] = [];
    let size = 0;
    for (const part of parts) {
      offsets.push(size);
      size += part.length + 1;
    }
    const text = Buffer.concat(parts.flatMap((part) => [part, NEWLINE]));
    const cuts = [offsets, parts.map((part) => part.length)].map((numbers) => `{${numbers}}`);
    await this.#write(ADD_LINES, [publish ? start + size : null, start, text, ...cuts]);
    if (publish) this.size = start + size;
    return start + size;
  }

  /** A change that need not be durable yet. It names the session's row as `mine`. */
  async #change(change: string, ...values: Value[]): Promise<void> {
    await this.#write(`${WITH_MINE}, changed AS (${change}) SELECT ${UNHURRIED} FROM mine`, values);
  }

  /** Runs a statement that gives a row only while the signature is this writer's. */
  async #write<Row>(text: string, values: readonly Value[] = []): Promise<Row[]> {
    const { key, signature, id } = this.held;
    const rows = this.#released
      ? []
      : await this.connection.query<Row>(text, [key, signature, ...values]);
    if (rows.length > 0) return rows;
    throw new SkeinError("failed", `This window no longer holds the lock of session ${id}.`);
  }
}

function holderOf(signature: string | null | undefined): Holder | undefined {
  if (!signature) return undefined;
  const { surface, pid, host } = JSON.parse(signature);
  return { surface, pid, host };
}
