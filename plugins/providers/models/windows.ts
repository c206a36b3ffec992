// What endpoints have said of their models' windows, kept in `state/windows.json`.
// It is only a cache: lose it, and the next turn asks again.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writePrivately } from "./private-file.ts";

const HOUR_MS = 3_600_000;
/** A local server can come back with another window, so even a listed one is asked for again. */
const LISTED_MS = HOUR_MS;
const REFUSED_MS = 24 * HOUR_MS;
const FORGET_MS = 30 * 24 * HOUR_MS;

export interface Heard {
  /** When the endpoint was last asked, and the window that it gave, if any. */
  asked?: number;
  listed?: number;
  /** When a run last ended before the endpoint had answered. */
  late?: number;
  /** The window that an overflow named. It holds while the one that it corrected is unchanged. */
  refused?: { window: number; instead_of: number; at: number };
}

/** `expected` is the window by the settings, the endpoint or the table. */
export function correctedWindow({ refused }: Heard, expected: number, now: number): number {
  const holds = refused?.instead_of === expected && now - refused.at < REFUSED_MS;
  return holds && refused.window > 0 ? refused.window : expected;
}

export function isStale({ asked }: Heard, now: number): boolean {
  return !(asked !== undefined && Math.abs(now - asked) < LISTED_MS);
}

export class WindowCache {
  readonly #file: string;
  #heard?: Record<string, Heard | undefined>;

  constructor(home: string) {
    this.#file = join(home, "state", "windows.json");
  }

  get(key: string): Heard {
    this.#heard ??= this.#read();
    const { listed, ...rest } = this.#heard[key] ?? {};
    return Number.isInteger(listed) && Number(listed) > 0 ? { ...rest, listed } : rest;
  }

  update(key: string, change: Heard): void {
    const entry = { ...this.get(key), ...change };
    const recent = Object.entries({ ...this.#heard, ...this.#read() }).filter(
      ([, heard]) =>
        Date.now() - Math.max(heard?.asked ?? 0, heard?.late ?? 0, heard?.refused?.at ?? 0) <
        FORGET_MS,
    );
    this.#write([...recent, [key, entry]]);
  }

  forget(prefix: string): void {
    const all = Object.entries(this.#read());
    const others = all.filter(([key]) => !key.startsWith(prefix));
    if (others.length < all.length) this.#write(others);
  }

  #write(entries: [string, Heard | undefined][]): void {
    this.#heard = Object.fromEntries(entries);
    try {
      writePrivately(this.#file, `${JSON.stringify(this.#heard, null, 2)}\n`);
    } catch {
      // Where it cannot be written, it still serves this process.
    }
  }

  #read(): Record<string, Heard | undefined> {
    try {
      return { ...JSON.parse(readFileSync(this.#file, "utf8")) };
    } catch {
      return {};
    }
  }
}
