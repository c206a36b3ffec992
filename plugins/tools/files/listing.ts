/** Kept free for the remark that says how to get more. */
const REMARK_ROOM = 240;

/** Lines for the model, taken only while they fit in what it sees whole. */
export class Listing {
  /** A line was turned away, and so is every later one. */
  full = false;
  /** How many more characters fit. */
  room: number;
  #lines: string[] = [];

  constructor(
    limit: number,
    private readonly maxLines = Infinity,
  ) {
    this.room = limit - REMARK_ROOM;
  }

  get length(): number {
    return this.#lines.length;
  }

  /** Whether the line was taken. */
  add(line: string): boolean {
    this.full ||= line.length >= this.room || this.length >= this.maxLines;
    if (this.full) return false;
    this.#lines.push(line);
    this.room -= line.length + 1;
    return true;
  }

  show(remark?: string): string {
    return [...this.#lines, ...(remark ? [`[${remark}]`] : [])].join("\n");
  }
}
