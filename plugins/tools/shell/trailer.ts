const STATUS_DIGITS = 3;
const LEAD = "\x1e";

/** Lifts the exit status out of a stream of output, where it follows a mark that nothing else has. */
export class Trailer {
  readonly mark: string = LEAD + crypto.randomUUID();
  status: number | undefined;
  /** Held back because the next piece may complete the mark. */
  #held = "";

  /** The output in this piece. */
  take(piece: string): string {
    const text = this.#held + piece;
    const whole = text.indexOf(this.mark);
    const end = whole + this.mark.length + STATUS_DIGITS;
    if (whole >= 0 && end <= text.length) {
      this.status = Number(text.slice(end - STATUS_DIGITS, end));
      this.#held = "";
      return text.slice(0, whole) + text.slice(end);
    }
    const start = text.lastIndexOf(LEAD);
    const begun = start >= 0 && this.mark.startsWith(text.slice(start, start + this.mark.length));
    this.#held = begun ? text.slice(start) : "";
    return begun ? text.slice(0, start) : text;
  }
}
