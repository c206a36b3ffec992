// Replacing text in a file's bytes. Strings here hold one byte to a character, so whatever is not
// replaced stays as it was, in any encoding.
import { MAX_OUTPUT_BYTES, SkeinError } from "../../../core/index.ts";
import { decode, encode, encodingOf, isBinary } from "./encoding.ts";

const PLACES_SHOWN = 8;
const HINT_LINES = 30;
/** A hint is not worth the memory that a table of millions of lines takes. */
const HINT_SEARCHED_LINES = 200_000;
/** Past this many changed lines, old and new lines are simply paired in order. */
const MAX_ALIGNED = 2_000;

export interface Replacement {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

export function replaceText(file: Buffer, edit: Replacement, name: string): Buffer {
  const refuse = (why: string): never => {
    throw new SkeinError("usage", `${name} was not changed: ${why}`);
  };
  const [oldText = "", newText = ""] = [edit.old_text, edit.new_text].map(withLf);
  if (isBinary(file)) refuse("it is binary, or UTF-16.");
  if (oldText === "") refuse("old_text is empty. To replace the whole file, use write.");
  if (oldText === newText) refuse("old_text and new_text are the same.");

  const encoding = encodingOf(file);
  const raw = file.toString("latin1");
  const plain = withLf(raw);
  const sought = encode(oldText, encoding) ?? refuse(notFound(file, oldText));
  const starts = occurrences(plain, sought, edit.replace_all ? sought.length : 1);
  if (starts.length === 0) refuse(notFound(file, oldText));
  if (starts.length > 1 && !edit.replace_all) refuse(ambiguous(plain, starts));
  const fresh =
    encode(newText, encoding) ?? refuse("it is not UTF-8, and new_text is outside Windows-1252.");
  if (raw.length + starts.length * (fresh.length - sought.length) > MAX_OUTPUT_BYTES) {
    refuse("it would pass the 64 MiB limit for changes.");
  }

  const locate = rawOffsets(raw);
  const endingNear = nearEndings(raw);
  const script = Bun.diff.lines(sought, fresh, { maxEditLength: MAX_ALIGNED }) ?? [
    { value: sought, removed: true, added: false, count: sought.split("\n").length },
    { value: fresh, removed: false, added: true, count: 0 },
  ];
  let result = "";
  let done = 0;
  for (const at of starts) {
    const [start, end] = [locate(at), locate(at + sought.length)];
    result += raw.slice(done, start) + rewrite(raw.slice(start, end), script, endingNear(start));
    done = end;
  }
  return Buffer.from(result + raw.slice(done), "latin1");
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function occurrences(text: string, sought: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + step)) {
    starts.push(at);
  }
  return starts;
}

/** From offsets in the LF form of a text to its own. Ask in rising order. */
function rawOffsets(raw: string): (offset: number) => number {
  let passed = 0;
  let next = raw.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + passed; passed++) next = raw.indexOf("\r\n", next + 2);
    return offset + passed;
  };
}

/** The ending of the line at an offset, or of the one before where that has none. Ask in rising order. */
function nearEndings(raw: string): (offset: number) => string {
  const last = raw.lastIndexOf("\n");
  let lf = -1;
  return (offset) => {
    if (lf < offset) lf = offset > last ? last : raw.indexOf("\n", offset);
    return raw[lf - 1] === "\r" ? "\r\n" : "\n";
  };
}

/** A kept line keeps its ending, a changed one takes that of the line it replaces or follows. */
function rewrite(found: string, script: Bun.DiffRun[], near: string): string {
  const endings = found.match(/\r?\n/g) ?? [];
  let line = 0;
  let ending = near;
  let freed: string[] = [];
  let result = "";
  for (const { value, added, removed, count } of script) {
    if (!added) freed = endings.slice(line, line + count).reverse();
    if (!added) line += count;
    if (removed) continue;
    result += value.replaceAll("\n", () => {
      ending = freed.pop() ?? ending;
      return ending;
    });
  }
  return result;
}

function ambiguous(text: string, starts: readonly number[]): string {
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

/** Shows the place that was probably meant, which saves the model a step. */
function notFound(file: Buffer, oldText: string): string {
  const squeeze = (line: string): string => line.replace(/\s+/g, "");
  const lines = withLf(decode(file)).split("\n", HINT_SEARCHED_LINES);
  const places = Map.groupBy(lines.keys(), (at) => squeeze(lines[at] ?? ""));
  const quoted = oldText.trimEnd().split("\n").slice(0, HINT_LINES);
  for (const [index, line] of quoted.entries()) {
    const [at, other] = places.get(squeeze(line)) ?? [];
    if (at === undefined || other !== undefined || line.trim() === "") continue;
    const first = Math.max(at - index, 0);
    const near = lines.slice(first, first + quoted.length);
    const shown = near.map((text, offset) => `${first + offset + 1}\t${text}`).join("\n");
    return `the nearest text is:\n${shown}\nold_text was not found. It must match exactly, whitespace included.`;
  }
  return "old_text was not found. Read the file again, and quote it exactly.";
}
