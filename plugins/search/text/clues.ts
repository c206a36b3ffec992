// A query as the things to look for. No character is an operator, except that quotes make a phrase.
import { SkeinError } from "../../../core/index.ts";
import type { Phrase } from "../../contracts/index.ts";
import { isStopWord } from "./stop-words.ts";
import { isUnspaced, markedIn, type Token, tokensOf } from "./terms.ts";

export interface Clue extends Phrase {
  /** `quoted` and `plain` make a match. `support` only raises one that something else made. */
  kind: "quoted" | "plain" | "support";
  weight: number;
  /** As it was typed, when it may be the start of a word, should no word be just this. */
  partial?: string;
}

const MAX_QUERY_CHARACTERS = 2_000;
/** For what is only a part, or another spelling, of what was asked for. */
const LESSER = 0.5;

/** Quotes that stand at the edges of words: those in `f("x")` and a lone one are just text. */
const QUOTED = /(?<!\S)["“„]([^"“”]+)["”“](?![\p{L}\p{N}])/gu;

export function checkQuery(query: string): void {
  if (query.length <= MAX_QUERY_CHARACTERS) return;
  if (query.length <= 2 * MAX_QUERY_CHARACTERS && [...query].length <= MAX_QUERY_CHARACTERS) return;
  const advice = "Search for its most distinctive words instead.";
  throw new SkeinError("usage", `The query is longer than 2,000 characters. ${advice}`);
}

export function withoutQuoted(query: string): string {
  return query.replace(QUOTED, " ");
}

/** Empty when the query has no words at all. */
export function cluesOf(query: string): Clue[] {
  const quoted = Array.from(query.matchAll(QUOTED), ([, text = ""]) => tokensOf(text))
    .filter((tokens) => tokens.length > 0)
    .map((tokens) => clue(tokens, "quoted"));
  const clues = [...quoted, ...subjectOf(withoutQuoted(query))];
  if (clues.length > 0) return distinct(clues);
  // Nothing but stop words, as in "to be or not to be".
  const tokens = tokensOf(query);
  return tokens.length > 0 ? [clue(tokens)] : [];
}

/** The words that carry a text's subject, leaving out "the" and the like. */
export function subjectOf(text: string): Clue[] {
  return text
    .replace(/(?<=\p{L})['’]s(?![\w/.-]*\w)/giu, "")
    .split(/\s+/)
    .flatMap(runClues);
}

/** The clues of what stands between two spaces, such as a word, a path or a Chinese sentence. */
function runClues(run: string): Clue[] {
  const tokens = tokensOf(run);
  const spelling = ({ start, end }: Token): string => run.slice(start, end);
  const marked = markedIn(run).map((token) => clue([token]));
  const telling = tokens.filter((token) => !isStopWord(spelling(token)));
  const [first] = tokens;
  // "don't" says as little as "do not", but `is_not` is a name.
  if (!first || (telling.length === 0 && !/[a-z][^a-z'’]+[a-z]/i.test(run))) return marked;
  const camel = tokens.flatMap(({ parts }): Clue[] =>
    parts ? [{ terms: parts, kind: tokens.length > 1 ? "support" : "plain", weight: LESSER }] : [],
  );
  if (tokens.length === 1) {
    const partial = /^(?:\p{L}{4,}|[\da-f]{7,})$/iu.exec(spelling(first))?.[0];
    return [{ ...clue(tokens), partial }, ...marked, ...camel];
  }
  if (tokens.some(({ term }) => isUnspaced(term))) return [clue(tokens), ...pairClues(tokens)];
  const fileName = tokensOf(/[/\\]([^/\\]+\.\w+)[^/\\]*$/.exec(run)?.[1] ?? "");
  return [
    clue(tokens),
    ...marked,
    ...otherVersions(run),
    ...(fileName.length > 0 ? [clue(fileName, "plain", LESSER)] : []),
    ...telling.map((token) => clue([token], "support", LESSER)),
    ...camel,
  ];
}

/** `1.2.3` and `v1.2.3` are one version. */
function otherVersions(run: string): Clue[] {
  const [, v, number] = /^\W*(v?)(\d+(?:\.\d+)+)\W*$/i.exec(run) ?? [];
  return number ? [clue(tokensOf(v ? number : `v${number}`), "plain", LESSER)] : [];
}

/** Where no spaces show the words, most are two characters long. */
function pairClues(tokens: readonly Token[]): Clue[] {
  return tokens.flatMap((token, at) => {
    const next = tokens[at + 1];
    if (!isUnspaced(token.term)) return [clue([token])];
    return next && isUnspaced(next.term) ? [clue([token, next], "plain", LESSER)] : [];
  });
}

function clue(tokens: readonly Token[], kind: Clue["kind"] = "plain", weight = 1): Clue {
  return { terms: tokens.map(({ term }) => term), kind, weight };
}

/** Of clues with the same terms, the one that counts for most. */
function distinct(clues: readonly Clue[]): Clue[] {
  const kinds = ["quoted", "plain", "support"];
  const best = new Map<string, Clue>();
  for (const clue of clues.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind))) {
    if (!best.has(clue.terms.join(" "))) best.set(clue.terms.join(" "), clue);
  }
  return [...best.values()];
}

/** Once a quoted phrase is known to occur, only such phrases make a match. */
export function preferQuoted<T extends Clue>(found: readonly T[]): T[] {
  if (!found.some(({ kind }) => kind === "quoted")) return [...found];
  return found.map((clue) => (clue.kind === "plain" ? { ...clue, kind: "support" } : clue));
}

/** Where a phrase starts in a passage's terms. */
export function placesOf({ terms, prefix }: Phrase): (passage: string) => number[] {
  // With no space in front, since a search goes by the first character and spaces are everywhere.
  const needle = `${terms.join(" ")}${prefix ? "" : " "}`;
  return (passage) => {
    const places: number[] = [];
    for (let at = passage.indexOf(needle); at >= 0; at = passage.indexOf(needle, at + 1)) {
      if (passage[at - 1] === " ") places.push(at);
    }
    return places;
  };
}
