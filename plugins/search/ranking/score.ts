// How well one session answers a query. BM25 over the session says that it is about the subject;
// the best passage, with its neighbours, says that the words were used together.
import type { Passage, Period } from "../../contracts/index.ts";
import { type Clue, placesOf } from "../text/clues.ts";
import { DAY } from "../text/dates.ts";

/** A clue that `count` texts have, `among` so many. */
export interface Counted extends Clue {
  count: number;
  among: number;
}

export interface Evidence<P extends Passage> {
  passage: P;
  /** Its place among the session's passages. */
  position: number;
  /** For each clue, where it starts in the passage's terms. */
  places: number[][];
}

export interface Hit<P extends Passage> {
  passage: P;
  score: number;
}

/** What is the same for every session of one search. */
export interface Scale {
  /** The clues, weighted by their rarity among sessions, and in the same order among passages. */
  bySession: readonly Clue[];
  byPassage: readonly Clue[];
  /** Mean lengths, in characters of terms. */
  sessionLength: number;
  passageLength: number;
  /** The periods that the query names, and how rare it is for a session to fall in them. */
  favoured: readonly Period[];
  favouredRarity: number;
}

/** What a clue counts for, by how many passages away it is: a question and its answer go together. */
const NEARBY = [1, 0.7, 0.4];
/** About one word. */
const WORD_LENGTH = 6;
/** BM25's `b`. A long message is more likely than a long session to be all about one thing. */
const LENGTH_MATTERS = { session: 0.75, passage: 0.3 };
const WEIGHT = { session: 1, window: 1, passage: 0.5, title: 0.5 };
/** A date counts like a word that session, window and passage all have. */
const DATE_WEIGHT = WEIGHT.session + WEIGHT.window + WEIGHT.passage;
/** People misremember a date, and talk about things some days before and after. */
const NEAR_A_DATE = { weight: 0.6, halfLife: 7 * DAY };

/** BM25's inverse document frequency, in the form that stays above zero. */
export function rarity(count: number, total: number): number {
  return Math.log(1 + (total - count + 0.5) / (count + 0.5));
}

export function weighted(clue: Counted): Clue {
  return { ...clue, weight: clue.count > 0 ? clue.weight * rarity(clue.count, clue.among) : 0 };
}

/** BM25's term frequency: 1 for one use at a typical length, and less for each further use. */
function saturated(uses: number, relativeLength: number, lengthMatters: number): number {
  return (uses * 2.2) / (uses + 1.2 * (1 - lengthMatters + lengthMatters * relativeLength));
}

export function evidenceIn<P extends Passage>(
  passages: readonly P[],
  clues: readonly Clue[],
): Evidence<P>[] {
  const finders = clues.map(placesOf);
  return passages.flatMap((passage, position) => {
    const places = finders.map((find) => find(passage.terms));
    return places.some(({ length }) => length > 0) ? [{ passage, position, places }] : [];
  });
}

export function matches(places: readonly number[][], clues: readonly Clue[]): boolean {
  return clues.some(({ kind }, at) => kind !== "support" && (places[at]?.length ?? 0) > 0);
}

export function passageScore(
  places: readonly number[][],
  relativeLength: number,
  clues: readonly Clue[],
): number {
  const share = (at: number): number =>
    saturated(places[at]?.length ?? 0, relativeLength, LENGTH_MATTERS.passage);
  return sum(clues, share) + closeness(places, clues);
}

/** The passages that match, best first. The session scores what the best of them does. */
export function scoreSession<P extends Passage>(
  { evidence, length, title }: { evidence: readonly Evidence<P>[]; length: number; title: string },
  { bySession, byPassage, ...scale }: Scale,
): Hit<P>[] {
  const whole = sum(bySession, (at) => {
    const uses = evidence.reduce((total, { places }) => total + (places[at]?.length ?? 0), 0);
    return saturated(uses, length / scale.sessionLength, LENGTH_MATTERS.session);
  });
  const titled = sum(bySession, (_, clue) => Math.sign(placesOf(clue)(title).length));
  const hits = evidence.flatMap((found, at) => {
    const { passage, places } = found;
    if (!matches(places, byPassage)) return [];
    const near = evidence.slice(Math.max(0, at - NEARBY.length + 1), at + NEARBY.length);
    const text =
      WEIGHT.session * whole +
      WEIGHT.title * titled +
      WEIGHT.window * coverage(found, near, byPassage) +
      WEIGHT.passage * passageScore(places, passage.terms.length / scale.passageLength, byPassage);
    const date =
      timeliness(passage.at, scale.favoured) * (text + DATE_WEIGHT * scale.favouredRarity);
    return [{ passage, score: text + date }];
  });
  return hits.sort((a, b) => b.score - a.score);
}

/** How much of the query is in a passage or near it. Each clue counts once. */
function coverage(
  centre: Evidence<Passage>,
  near: readonly Evidence<Passage>[],
  clues: readonly Clue[],
): number {
  return sum(clues, (at) =>
    near.reduce((best, { position, places }) => {
      const share = places[at]?.length ? (NEARBY[Math.abs(position - centre.position)] ?? 0) : 0;
      return Math.max(best, share);
    }, 0),
  );
}

/** A bonus for each clue that stands close to the next one of the query, above all just before it. */
function closeness(places: readonly number[][], clues: readonly Clue[]): number {
  let bonus = 0;
  let previous: { ends: number[]; weight: number } | undefined;
  for (const [at, { kind, weight, terms }] of clues.entries()) {
    const starts = places[at] ?? [];
    if (kind === "support" || starts.length === 0) continue;
    if (previous) {
      const wordsBetween = leastDistance(previous.ends, starts) / WORD_LENGTH;
      bonus += (2 * Math.min(previous.weight, weight)) / (1 + wordsBetween);
    }
    const length = terms.join(" ").length + 1;
    previous = { ends: starts.map((start) => start + length), weight };
  }
  return bonus;
}

/** Between two ascending lists. */
function leastDistance(a: readonly number[], b: readonly number[]): number {
  let least = Infinity;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const gap = (a[i] ?? 0) - (b[j] ?? 0);
    least = Math.min(least, Math.abs(gap));
    if (gap < 0) i++;
    else j++;
  }
  return least;
}

/** 1 inside a period, and falling away outside it. */
export function timeliness(at: number, periods: readonly Period[]): number {
  const distance = Math.min(...periods.map(([from, to]) => Math.max(0, from - at, at - to)));
  return distance === 0 ? 1 : NEAR_A_DATE.weight * 0.5 ** (distance / NEAR_A_DATE.halfLife);
}

function sum(clues: readonly Clue[], share: (at: number, clue: Clue) => number): number {
  return clues.reduce((total, clue, at) => total + clue.weight * share(at, clue), 0);
}
