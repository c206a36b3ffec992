// Matches a regular expression in a process of its own. Nothing can interrupt a match that
// backtracks for hours, on any thread, but a process can be killed.
import { SkeinError } from "../../../core/index.ts";
import { supervise } from "../processes.ts";
import { type Encoding, encodingOf } from "./encoding.ts";

export interface Query {
  source: string;
  flags: string;
  /** Lines to show on each side of a match. */
  context: number;
  /** The most matches to report from one file. */
  most: number;
  /** Larger files are not read. */
  maxBytes: number;
}

/** A file to read, or with `text`, only a name for it. */
export interface Subject {
  path: string;
  text?: string;
}

export interface Line {
  number: number;
  /** A long line is cut to a wide margin around its match. */
  text: string;
  /** How many characters were cut from the start. */
  skipped: number;
  /** Where the match is in `text`, or -1 for a line of context. */
  at: number;
}

export interface Matches {
  path: string;
  lines: Line[];
  tooLarge?: boolean;
}

/** In the order given. Leaving the loop, or an abort, ends the search. */
export async function* match(
  query: Query,
  subjects: AsyncIterable<Subject[]>,
  signal: AbortSignal,
): AsyncGenerator<Matches> {
  const program = `(${serve})(${encodingOf})`;
  const bun = [process.execPath, "--no-env-file", "--config=/dev/null", "-e", program];
  const { child, release } = supervise(bun, { cwd: "/", env: { BUN_BE_BUN: "1" } });
  const kill = (): void => child.kill("SIGKILL");
  signal.addEventListener("abort", kill);
  const send = async (value: object): Promise<void> => {
    child.stdin.write(`${JSON.stringify(value)}\n`);
    await child.stdin.flush();
  };
  const feed = async (): Promise<void> => {
    await send(query);
    for await (const batch of subjects) {
      if (child.killed) return;
      await send(batch);
    }
    await child.stdin.end();
  };
  let failure: unknown;
  feed().catch((error) => {
    failure = error;
    kill();
  });
  try {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
    const status = await child.exited;
    signal.throwIfAborted();
    if (status !== 0) throw failure ?? new SkeinError("failed", `The search failed (${status}).`);
  } finally {
    signal.removeEventListener("abort", kill);
    kill();
    release();
  }
}

/** The other process, which gets this function's source: it may use nothing from outside itself. */
async function serve(encodingOf: (bytes: Buffer) => Encoding): Promise<void> {
  const { readFileSync, statSync } = process.getBuiltinModule("node:fs");
  const MARGIN = 2_000;
  const decoder = new TextDecoder();

  /** `console`'s own lines cost the square of their length, and a whole blob comes on one. */
  async function* requests(): AsyncGenerator<string> {
    let open = "";
    for await (const text of Bun.stdin.stream().pipeThrough(new TextDecoderStream())) {
      const lines = text.split("\n");
      lines[0] = open + lines[0];
      open = lines.pop() ?? "";
      yield* lines;
    }
  }

  const input = requests();
  const { source, flags, context, most, maxBytes }: Query = JSON.parse((await input.next()).value);
  const pattern = new RegExp(source, flags);
  // Most files have no match, and one pass shows that, if the pattern cannot see past a line's end.
  const anywhere = /\[\^|\(\?|\\[sWDnpP]/.test(source) ? /(?:)/ : new RegExp(source, `${flags}m`);

  function search({ path, text }: Subject): Matches | undefined {
    if (text === undefined) {
      try {
        if (statSync(path).size > maxBytes) return { path, lines: [], tooLarge: true };
        const bytes = readFileSync(path);
        if (bytes.subarray(0, 8_000).includes(0)) return undefined;
        text = decoder.decode(bytes);
        if (text.includes("\ufffd")) text = new TextDecoder(encodingOf(bytes)).decode(bytes);
      } catch {
        // One file that is closed to us, or has just gone, should not fail the search.
        return undefined;
      }
    }
    if (!anywhere.test(text)) return undefined;
    const all = text.split("\n").map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line));
    if (all.at(-1) === "") all.pop();
    const shown = new Map<number, number>();
    for (let index = 0, found = 0; index < all.length && found < most; index++) {
      const at = all[index]?.search(pattern) ?? -1;
      if (at < 0) continue;
      const end = Math.min(index + context, all.length - 1);
      for (let near = Math.max(index - context, 0); near <= end; near++) {
        shown.set(near, near === index ? at : (shown.get(near) ?? -1));
      }
      found += 1;
    }
    const lines = [...shown].map(([index, at]) => {
      const skipped = Math.max(at - MARGIN, 0);
      const text = all[index]?.slice(skipped, at + MARGIN) ?? "";
      return { number: index + 1, text, skipped, at: at - skipped };
    });
    return lines.length > 0 ? { path, lines } : undefined;
  }

  for await (const batch of input) {
    for (const subject of JSON.parse(batch)) {
      const matches = search(subject);
      if (matches) await Bun.write(Bun.stdout, `${JSON.stringify(matches)}\n`);
    }
  }
}
