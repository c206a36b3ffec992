// Whether another window is running a turn. The record says that one began, but only the lock can
// say that its window is still alive.
import { BusyError, type Entry, type Session } from "../../core/index.ts";

const CHECK_MS = 1_000;

export class OtherWindow {
  running = false;
  /** The latest entry that showed a turn to be open or over. */
  #latest = { seq: 0, open: false };
  #timer: Timer | undefined;

  /** `changed` is told whether the turn was cut off, with no record of its end. */
  constructor(
    private readonly session: Session,
    private readonly changed: (cutOff: boolean) => void,
  ) {}

  /** Entries may come in any order. */
  take(entry: Entry, local: boolean): void {
    const open = isInTurn(entry);
    if (open === undefined || entry.seq < this.#latest.seq) return;
    this.#latest = { seq: entry.seq, open: open && !local };
    this.running &&= this.#latest.open;
    this.#checkIn(0);
  }

  close(): void {
    this.#latest = { seq: Infinity, open: false };
    clearTimeout(this.#timer);
  }

  #checkIn(delayMs: number): void {
    clearTimeout(this.#timer);
    if (this.#latest.open) this.#timer = setTimeout(() => this.#check(), delayMs);
  }

  async #check(): Promise<void> {
    const asked = this.#latest;
    try {
      // First, so that the lock is not taken from under a window that is between two turns.
      await this.session.refresh();
      if (this.#latest !== asked) return;
      // Takes the lock for a moment, and writes nothing.
      await this.session.append([]);
      if (this.#latest !== asked) return;
      this.running = false;
      this.changed(true);
    } catch (error) {
      // Any other failure is for the next prompt to report.
      this.running = error instanceof BusyError && this.#latest.open;
      if (this.running) this.#checkIn(CHECK_MS);
      this.changed(false);
    }
  }
}

/** `undefined` when the entry does not tell. */
function isInTurn(entry: Entry): boolean | undefined {
  if (entry.type === "request") return entry.purpose === "turn" || undefined;
  if (entry.type !== "fact") return undefined;
  return entry.name === "turn_end" ? false : entry.name === "turn_start" || undefined;
}
