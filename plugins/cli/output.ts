// Writing to stdout and stderr. Not by `Bun.stdout.writer()`, which makes a pipe non-blocking for
// good and so breaks the next program of a script that writes to it.
import { write, writeSync } from "node:fs";

/** For a pipe that someone else made non-blocking. */
const RETRY_MS = 5;
/** Any pipe holds this much, so a short answer need not start a thread to wait for its reader. */
const PIPE_BYTES = 4_096;

/** Writes in order without stalling the process, and goes quiet for good after a failure. */
export class Output {
  #waiting = "";
  #closed = false;
  #sent = 0;
  #flushed: Promise<void> = Promise.resolve();

  constructor(
    readonly fd: number,
    private readonly onClosed: (error: NodeJS.ErrnoException) => void,
  ) {}

  /** Resolves when the reader has taken it, or has gone. */
  write(text: string): Promise<void> {
    // Text that comes while a write is under way goes out together after it.
    if (text !== "" && this.#waiting === "")
      this.#flushed = this.#flushed.then(() => this.#flush());
    this.#waiting += text;
    return this.#flushed;
  }

  async #flush(): Promise<void> {
    let bytes = Buffer.from(this.#waiting);
    this.#waiting = "";
    while (bytes.length > 0 && !this.#closed) {
      this.#sent += bytes.length;
      const result = await attempt(this.fd, bytes, this.#sent > PIPE_BYTES);
      if (typeof result === "number") bytes = bytes.subarray(result);
      else if (result.code === "EAGAIN") await Bun.sleep(RETRY_MS);
      else {
        this.#closed = true;
        this.onClosed(result);
      }
    }
  }
}

/** How many bytes were written, or why none was. */
function attempt(
  fd: number,
  bytes: Buffer,
  mayBlock: boolean,
): Promise<number | NodeJS.ErrnoException> {
  return new Promise<number>((resolve, reject) => {
    if (mayBlock) write(fd, bytes, (error, written) => (error ? reject(error) : resolve(written)));
    else resolve(writeSync(fd, bytes));
  }).catch((error) => error);
}

/** At once, so that it stays in order with questions and with the answer that follows. */
export function writeError(text: string): void {
  for (let bytes = Buffer.from(text); bytes.length > 0; ) {
    try {
      bytes = bytes.subarray(writeSync(2, bytes));
    } catch (error) {
      // With stderr gone there is nowhere left to say so.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
      Bun.sleepSync(RETRY_MS);
    }
  }
}
