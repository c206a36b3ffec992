// Reading skein's own export, or a record copied by hand, back in. Entries keep their bytes,
// but for the header's ids and the entries that grant a permission.
import {
  claimedType,
  type EntryOf,
  FORMAT,
  isSafeName,
  type JsonObject,
  jsonLine,
  parseEntry,
  readHeader,
  type SessionRef,
  SkeinError,
  titleOf,
  type Writer,
} from "../../../core/index.ts";
import { BLOB_LINE } from "./archive.ts";
import { grantsIn, withoutGrants } from "./grants.ts";
import type { Job, Landed } from "./job.ts";
import { type Slot, slotsOf } from "./slots.ts";
import { rowIn } from "./source.ts";

const BATCH_LENGTH = 8_000_000;
const NO_GRANTS =
  "its permission mode and approvals are not carried over. To widen them, resume with --permissions";

/** One session's stretch of the file. */
interface Packed {
  header: EntryOf<"header">;
  start: number;
  end: number;
  /** Where each piece of each blob is. */
  blobs: Map<string, { pieces: number[]; size: number }>;
}

export function isArchive(row: JsonObject): boolean {
  return typeof row.seq === "number" && typeof row.at === "string" && "type" in row;
}

export async function* unpackArchive(job: Job): AsyncGenerator<Landed> {
  /** The id here of each session so far, by its UUID. */
  const ids = new Map<string, string>();
  const local = <T extends SessionRef>(ref: T | undefined): T | undefined =>
    ref && { ...ref, id: ids.get(ref.uuid) ?? ref.id };
  for (const packed of await contents(job)) {
    const { header } = packed;
    for await (const { id, header: there } of placesFor(job, header)) {
      if (there && there.uuid !== header.uuid) continue;
      const own = { ...header, id, parent: local(header.parent), root: local(header.root) };
      const status = await put(job, { ...packed, header: own });
      if (!status) {
        job.remarks.add(`session ${id} has gone on differently here, so both are kept`);
        continue;
      }
      ids.set(header.uuid, id);
      const { state } = await job.host.sessions.open(id, { surface: job.surface });
      yield { session_id: id, title: titleOf(state), status };
      break;
    }
  }
}

/** Its own id if it can have that. */
async function* placesFor(
  { host }: Job,
  { id, uuid }: SessionRef,
): AsyncGenerator<Omit<Slot, "number">> {
  const store = host.use("store");
  const free = isSafeName(id) && (await store.end(id)) === undefined;
  if (isSafeName(id) && !free) yield { id, header: await readHeader(store, id) };
  for await (const slot of slotsOf(store, uuid)) yield slot.header || !free ? slot : { id };
}

async function contents({ source, remarks, pace }: Job): Promise<Packed[]> {
  const sessions: Packed[] = [];
  const named: Set<string>[] = [];
  for (const { number, start, text = "" } of source.lines()) {
    await pace(start / source.size / 2);
    const last = sessions.at(-1);
    const entry = text.startsWith(BLOB_LINE) ? undefined : parseEntry(text);
    if (entry && "format" in entry && entry.format > FORMAT) {
      throw new SkeinError("failed", "a newer skein wrote it. Upgrade skein to import it");
    }
    if (entry && grantsIn(entry)) remarks.add(NO_GRANTS);
    if (entry?.type === "header") {
      if (last) last.end = start;
      sessions.push({ header: entry, start, end: source.size, blobs: new Map() });
      named.push(new Set());
    } else if (!last) {
      throw new SkeinError("failed", `line ${number}, the session's header, is damaged or missing`);
    } else if (!entry && !addPiece(last, text, start)) {
      remarks.add("damaged, and skipped", number);
    } else if (entry?.type === "message" && entry.message.role === "tool_result") {
      if (entry.message.blob) named.at(-1)?.add(entry.message.blob);
    }
  }
  const bare = sessions.some(({ blobs }, at) =>
    [...(named[at] ?? [])].some((name) => !blobs.has(name)),
  );
  if (bare) remarks.add('some spill files are not in it. "skein session export" includes them');
  return sessions;
}

function addPiece({ blobs }: Packed, text: string, start: number): boolean {
  const { name, offset, base64 } = rowIn(text) ?? {};
  if (typeof name !== "string" || !isSafeName(name) || typeof base64 !== "string") return false;
  const blob = blobs.get(name) ?? { pieces: [], size: 0 };
  if (offset !== blob.size) return false;
  blob.pieces.push(start);
  blob.size += Buffer.byteLength(base64, "base64");
  blobs.set(name, blob);
  return true;
}

/** A damaged line comes along, so that its number is not used again and `verify` can name it. */
async function* entryLines(
  { source, pace }: Job,
  { header, start, end }: Packed,
): AsyncGenerator<string> {
  for (const { text, start: at } of source.lines(start, end)) {
    await pace((1 + at / source.size) / 2);
    if (at === start) yield jsonLine(header);
    else if (text !== undefined && !text.startsWith(BLOB_LINE)) yield withoutGrants(text);
  }
}

/** `undefined` when the record here and the one in the file have parted ways. */
async function put(job: Job, packed: Packed): Promise<Landed["status"] | undefined> {
  const store = job.host.use("store");
  const { id } = packed.header;
  const end = await store.end(id);
  const lines = entryLines(job, packed);
  const decoder = new TextDecoder();
  for await (const { bytes } of store.read(id)) {
    const here = decoder.decode(bytes).trim();
    if (here === "") continue;
    const { value: there } = await lines.next();
    if (there === undefined) return "unchanged";
    // A session that comes back from elsewhere still has its grants here.
    const same = there === here || claimedType(here) === "header" || there === withoutGrants(here);
    if (!same) return undefined;
  }
  const next = end === undefined ? undefined : await lines.next();
  if (next?.done) return "unchanged";

  const writer = await store.lock(id, job.surface);
  try {
    if ((await store.end(id)) !== end) {
      throw new SkeinError("busy", `session ${id} changed meanwhile. Import it again`);
    }
    await writeBlobs(job, packed, writer, next ? await store.blobs(id) : []);
    await (next ? appendAll(writer, next.value, lines) : writer.create(lines));
    return next ? "updated" : "new";
  } finally {
    await writer.release();
  }
}

/** Stopped between two batches, the record is still the start of the one in the file. */
async function appendAll(
  writer: Writer,
  first: string,
  rest: AsyncIterable<string>,
): Promise<void> {
  let batch = [first];
  let length = first.length;
  for await (const line of rest) {
    if (length > BATCH_LENGTH) {
      await writer.append(batch);
      [batch, length] = [[], 0];
    }
    batch.push(line);
    length += line.length;
  }
  await writer.append(batch);
}

async function writeBlobs(
  job: Job,
  { blobs, header }: Packed,
  writer: Writer,
  stored: string[],
): Promise<void> {
  const store = job.host.use("store");
  for (const [name, { pieces, size }] of blobs) {
    // A blob whose tool was still running at the last export has grown since.
    let have = 0;
    for await (const bytes of (stored.includes(name) && (await store.readBlob(header.id, name))) ||
      []) {
      have += bytes.length;
    }
    if (stored.includes(name) && have >= size) continue;
    await writer.removeBlob(name);
    for (const start of pieces) {
      const { base64 } = rowIn(job.source.lineAt(start).text) ?? {};
      await writer.appendBlob(name, Buffer.from(String(base64), "base64"));
    }
  }
}
