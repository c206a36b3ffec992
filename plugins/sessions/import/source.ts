// A file to import, read as lines or as rows. It is opened for reading only.
import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { type JsonObject, SkeinError } from "../../../core/index.ts";
import { isObject } from "./formats/fields.ts";

const LF = 0x0a;
const CHUNK_BYTES = 1024 * 1024;
/** Of one line, or of a file that is one JSON document. Either is parsed whole. */
export const MAX_ROW_BYTES = 128 * 1024 * 1024;

const decoder = new TextDecoder();

export interface SourceLine {
  /** From 1. */
  number: number;
  start: number;
  /** `undefined` when it is over the limit. */
  text: string | undefined;
}

export interface Row {
  line: number;
  /** Where to read it again, unless it is part of a document. */
  start?: number;
  /** `undefined` when it is damaged. */
  value: JsonObject | undefined;
}

export class Source implements Disposable {
  /** As it was on opening. What its agent appends meanwhile is for the next import. */
  readonly size: number;
  readonly modified: string;
  #fd: number;
  #chunk: Buffer = Buffer.alloc(0);
  #chunkStart = 0;
  #document?: Row[] | null;
  #read = 0;

  /** `pace` is awaited about once a megabyte, for progress and interruption. */
  constructor(
    readonly path: string,
    private readonly pace: (bytesRead: number) => Promise<void>,
  ) {
    // Before opening, which would wait for ever on a pipe.
    if (!statSync(path).isFile()) {
      throw new SkeinError("usage", "it is not a regular file. Save it to one first");
    }
    this.#fd = openSync(path, "r");
    const stat = fstatSync(this.#fd);
    this.size = stat.size;
    this.modified = stat.mtime.toISOString();
  }

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }

  /** Those that are not blank, without a byte order mark or a carriage return. */
  async *lines(from = 0, before = this.size): AsyncGenerator<SourceLine> {
    for (let start = from, number = 1; start < before; number++) {
      const { text, end } = await this.lineAt(start);
      if (text?.trim() !== "") yield { number, start, text };
      start = end;
    }
  }

  async lineAt(start: number): Promise<{ text: string | undefined; end: number }> {
    const parts: Buffer[] = [];
    let at = start;
    while (at < this.size) {
      if (at < this.#chunkStart || at >= this.#chunkStart + this.#chunk.length)
        await this.#load(at);
      const from = at - this.#chunkStart;
      const lf = this.#chunk.indexOf(LF, from);
      const part = this.#chunk.subarray(from, lf < 0 ? undefined : lf + 1);
      at += part.length;
      if (at - start <= MAX_ROW_BYTES) parts.push(part);
      if (lf >= 0) break;
    }
    if (at - start > MAX_ROW_BYTES) return { text: undefined, end: at };
    const text = decoder.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    return { text: text.trimEnd(), end: at };
  }

  async *rows(): AsyncGenerator<Row> {
    if (this.#document === undefined) this.#document = await this.#readDocument();
    if (this.#document) return yield* this.#document;
    for await (const { number, start, text } of this.lines()) {
      yield { line: number, start, value: rowIn(text) };
    }
  }

  /** The rows of a file that is one JSON value, on one line or on many. */
  async #readDocument(): Promise<Row[] | null> {
    const { value: first } = await this.lines().next();
    if (!first || this.size > MAX_ROW_BYTES) return null;
    let value = parse(first.text);
    const alone = this.size - first.start - Buffer.byteLength(first.text ?? "") < 16;
    if (value !== undefined && !alone) return null;
    value ??= parse(decoder.decode(readFileSync(this.#fd)));
    if (!Array.isArray(value)) return isObject(value) ? [{ line: first.number, value }] : null;
    const bare = value.some((item) => isObject(item) && "role" in item);
    const items: unknown[] = bare ? [{ messages: value }] : value;
    return items.map((item) => ({ line: first.number, value: isObject(item) ? item : undefined }));
  }

  async #load(at: number): Promise<void> {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.size - at));
    const length = readSync(this.#fd, buffer, 0, buffer.length, at);
    if (length === 0) throw changedWhileRead();
    this.#chunk = buffer.subarray(0, length);
    this.#chunkStart = at;
    this.#read += length;
    await this.pace(this.#read);
  }
}

export function changedWhileRead(): SkeinError {
  return new SkeinError("failed", "it changed while it was read. Import it again");
}

/** A line that is a bare list of messages is a conversation. */
export function rowIn(text: string | undefined): JsonObject | undefined {
  const value = parse(text);
  if (Array.isArray(value)) return { messages: value };
  return isObject(value) ? value : undefined;
}

function parse(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}
