import type { SessionWindow } from "./window.ts";

/** The most that one tool call or one pipe may bring. */
export const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

const encoder = new TextEncoder();

/** A text's start and end, kept in bounded memory however long it grows. */
export class Excerpt {
  length = 0;
  #head = "";
  #tail = "";

  constructor(readonly limit: number) {}

  add(text: string): void {
    this.length += text.length;
    if (this.#head.length < this.limit) this.#head += text.slice(0, this.limit - this.#head.length);
    this.#tail = (this.#tail + text.slice(-this.limit)).slice(-this.limit);
  }

  /** The whole text if it fits. Otherwise its two ends, cut between characters, and the rest's place. */
  show(blob: string): string {
    if (this.length <= this.limit) return this.#head;
    const half = Math.floor(this.limit / 2);
    const head = this.#head.slice(0, half).replace(/[\ud800-\udbff]$/, "");
    const tail = this.#tail.slice(-half).replace(/^[\udc00-\udfff]/, "");
    const omitted = this.length - head.length - tail.length;
    const where = `Use read or grep with the path blob:${blob} for the whole text.`;
    return `${head}\n\n[… ${omitted} characters left out. ${where}]\n\n${tail}`;
  }
}

/** Output on its way into the record: masked, saved as it comes, and bounded where it is inline. */
export class Capture {
  /** The limit was reached, and the rest is being dropped. */
  full = false;
  #excerpt: Excerpt;
  #bytes = 0;
  /** Held back because it may be the start of a secret that the next piece completes. */
  #held = "";
  #stored = false;

  constructor(
    private readonly session: SessionWindow,
    private readonly blob: string,
    limit: number,
  ) {
    this.#excerpt = new Excerpt(limit);
  }

  /** Saves a piece at once, so that it survives a crash. Resolves to what is safe to show of it. */
  async write(text: string): Promise<string> {
    const { secrets } = this.session.host;
    const masked = secrets.mask(this.#held + text);
    const ready = masked.length - secrets.pending(masked);
    this.#held = masked.slice(ready);
    return this.#keep(masked.slice(0, ready), true);
  }

  /** Adds the last piece. `blob` is set when `text` is only an excerpt. */
  async finish(last = ""): Promise<{ text: string; blob?: string }> {
    const rest = this.session.host.secrets.mask(this.#held + last);
    const spilled = this.#excerpt.length + rest.length > this.#excerpt.limit;
    await this.#keep(rest, spilled);
    const cut = this.full ? "\n[The output passed 64 MiB and was cut off there.]" : "";
    return { text: this.#excerpt.show(this.blob) + cut, blob: spilled ? this.blob : undefined };
  }

  /** Call once the text is in an entry: a blob that holds nothing more is then removed. */
  async tidy(): Promise<void> {
    if (!this.#stored || this.#excerpt.length > this.#excerpt.limit) return;
    await this.session.record.write((writer) => writer.removeBlob(this.blob));
  }

  async #keep(text: string, store: boolean): Promise<string> {
    if (this.full || text === "") return "";
    const room = new Uint8Array(Math.min(Buffer.byteLength(text), MAX_OUTPUT_BYTES - this.#bytes));
    const { read, written } = encoder.encodeInto(text, room);
    const kept = text.slice(0, read);
    this.full = read < text.length;
    this.#bytes += written;
    this.#excerpt.add(kept);
    this.#stored ||= store;
    if (store) await this.session.appendBlob(this.blob, room.subarray(0, written));
    return kept;
  }
}

/** The blob of a call's output. It follows from the call's place, so a repair can find it. */
export function outputBlob(caller: string, index: number): string {
  return `output-${caller}-${index}`;
}
