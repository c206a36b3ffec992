// Why an edit's `old_text` did not name one place, in words that save the model a step.
import { decode } from "./encoding.ts";

const PLACES_SHOWN = 8;
const HINT_LINES = 30;
/** A hint is not worth the memory that a table of millions of lines takes. */
const SEARCHED_LINES = 200_000;
/** A shorter piece of a line could be anywhere by chance. */
const SHORTEST_PIECE = 10;
const LONGEST_LINE = 1_000;

export function ambiguous(text: string, starts: readonly number[]): string {
  const lines = starts.slice(0, PLACES_SHOWN).map((at) => lineAt(text, at));
  const where = `${lines.join(", ")}${starts.length > PLACES_SHOWN ? ", …" : ""}`;
  const advice = "Quote more of the text around the one you mean, or set replace_all.";
  return `old_text occurs ${starts.length} times (lines ${where}). ${advice}`;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let lf = text.indexOf("\n"); lf >= 0 && lf < offset; lf = text.indexOf("\n", lf + 1)) line++;
  return line;
}

/** Shows the place that was probably meant. */
export function notFound(file: Buffer, oldText: string): string {
  const lines = decode(file).split(/\r?\n/, SEARCHED_LINES);
  const quoted = oldText.trimEnd().split("\n", HINT_LINES);
  const first = nearest(lines, quoted);
  if (first === undefined)
    return "old_text was not found. Read the file again, and quote it exactly.";
  const near = lines.slice(first, first + quoted.length);
  const shown = near.map((text, offset) => `${first + offset + 1}\t${text}`).join("\n");
  const advice = "It must match exactly, whitespace included, and hold no line numbers.";
  return `the nearest text is:\n${shown}\nold_text was not found. ${advice}`;
}

/** Where the quotation starts, going by the first of its lines that fits one place only. */
function nearest(lines: readonly string[], quoted: readonly string[]): number | undefined {
  const bare = lines.map((line) => (line.length > LONGEST_LINE ? "" : squeezed(line)));
  for (const [index, line] of quoted.entries()) {
    const sought = squeezed(line.replace(/^\s*\d+\t/, ""));
    if (sought === "") continue;
    const whole = sought.length < SHORTEST_PIECE || bare.includes(sought);
    const fits = (each: string): boolean => (whole ? each === sought : each.includes(sought));
    const at = bare.findIndex(fits);
    if (at >= 0 && at === bare.findLastIndex(fits)) return Math.max(at - index, 0);
  }
  return undefined;
}

/** Without what models misquote: spacing, and the kind of quotation mark or dash. */
function squeezed(line: string): string {
  return line.replace(/[\s\p{Quotation_Mark}\p{Dash}`\\]+/gu, "");
}
