// The part of a passage that shows best why it matched.
import type { SearchHit } from "../../contracts/index.ts";
import { inert } from "../../render/text.ts";
import type { Clue } from "./clues.ts";
import { markedIn, type Token, tokensOf } from "./terms.ts";

interface Mark {
  start: number;
  end: number;
  /** Marks of one clue count once in a window. */
  clue: unknown;
  weight: number;
}

export type Snippet = Pick<SearchHit, "snippet" | "matches">;

export const SNIPPET_CHARACTERS = 240;
/** How far a cut may move to fall between words. */
const SLACK = 20;

/** One inert line of at most `size` characters. `literal` is the query as it was typed. */
export function snippetOf(
  passage: string,
  clues: readonly Clue[],
  literal: string,
  size: number,
): Snippet {
  const text = inert(passage).replace(/\s+/g, " ").trim();
  const marks = marksIn(text, clues, literal).sort((a, b) => a.start - b.start);
  const room = size - "……".length;
  const [first, last] = bestStretch(marks, room);
  const lead = Math.max(0, Math.floor((room - (last - first)) / 3));
  const earliest = Math.max(0, Math.min(first - lead, text.length - room));
  const start = earliest === 0 ? 0 : cutNear(text, earliest, Math.min(first, earliest + SLACK));
  const latest = start + room;
  const end =
    latest >= text.length ? text.length : cutNear(text, latest, Math.max(last, latest - SLACK));
  const before = start > 0 ? "…" : "";
  const shift = before.length - start;
  const shown = marks.filter((mark) => mark.start < end && mark.end > start);
  return {
    snippet: `${before}${text.slice(start, end)}${end < text.length ? "…" : ""}`.toWellFormed(),
    matches: merged(shown).map(([from, to]) => [
      Math.max(from, start) + shift,
      Math.min(to, end) + shift,
    ]),
  };
}

function marksIn(text: string, clues: readonly Clue[], literal: string): Mark[] {
  const tokens = tokensOf(text);
  const streams: Token[][] = [
    tokens,
    ...markedIn(text).map((token) => [token]),
    ...tokens.flatMap(({ parts, start, end }) =>
      parts ? [parts.map((term) => ({ term, start, end }))] : [],
    ),
  ];
  const marks = clues.flatMap((clue) => streams.flatMap((stream) => phraseMarks(stream, clue)));
  const typed = literal.replace(/\s+/g, " ");
  const start = typed === "" ? -1 : text.indexOf(typed);
  const all = clues.reduce((sum, { weight }) => sum + weight, 1);
  // A lone word is marked already, and its letters may also lie inside another.
  if (start < 0 || (marks.length > 0 && /^\w+$/.test(typed))) return marks;
  return [...marks, { start, end: start + typed.length, clue: typed, weight: all }];
}

function phraseMarks(tokens: readonly Token[], clue: Clue): Mark[] {
  const { terms, prefix, weight } = clue;
  const last = terms.length - 1;
  const marks: Mark[] = [];
  for (let at = 0; at + last < tokens.length; at++) {
    const fits = terms.every((term, offset) => {
      const found = tokens[at + offset]?.term;
      return found === term || (prefix && offset === last && found?.startsWith(term));
    });
    if (fits) {
      marks.push({ start: tokens[at]?.start ?? 0, end: tokens[at + last]?.end ?? 0, clue, weight });
    }
  }
  return marks;
}

/** From the first to the last mark of the earliest window that shows the most. */
function bestStretch(marks: readonly Mark[], room: number): [number, number] {
  let best = { weight: 0, start: 0, end: 0 };
  for (const [at, { start }] of marks.entries()) {
    const seen = new Set<unknown>();
    const window = { weight: 0, start, end: start };
    for (let next = at, mark = marks[at]; mark && mark.start < start + room; mark = marks[++next]) {
      if (seen.has(mark.clue) || (next > at && mark.end > start + room)) continue;
      seen.add(mark.clue);
      window.weight += mark.weight;
      window.end = Math.min(start + room, Math.max(window.end, mark.end));
    }
    if (window.weight > best.weight) best = window;
  }
  return [best.start, best.end];
}

/** The first edge of a word on the way from `at` to `limit`, else `at`, but never inside a pair. */
function cutNear(text: string, at: number, limit: number): number {
  const step = limit < at ? -1 : 1;
  for (let place = at; place !== limit; place += step) {
    if (text[step > 0 ? place - 1 : place] === " ") return place;
  }
  return /[\udc00-\udfff]/.test(text[at] ?? "") ? at + step : at;
}

/** Marks that touch become one. They come sorted by their start. */
function merged(marks: readonly Mark[]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const { start, end } of marks) {
    const previous = ranges.at(-1);
    if (previous && start <= previous[1]) previous[1] = Math.max(previous[1], end);
    else ranges.push([start, end]);
  }
  return ranges;
}
