// The first stage: from the whole index to the few dozen pages that are worth a close reading.
import type { IndexView, Page, PageQuery, Period } from "../../contracts/index.ts";
import { type Clue, preferQuoted } from "../text/clues.ts";
import { finishedTerms } from "../text/endings.ts";
import type { Counted } from "./score.ts";

export interface Wanted extends Pick<PageQuery, "roles" | "periods"> {
  /** How many results. */
  limit: number;
  /** Periods that the query names. */
  favoured: readonly Period[];
  /** The query's terms in order, stop words too. */
  verbatim: readonly string[];
}

/** BM25 takes time for each page that has a clue. Commoner clues wait for the second stage. */
const PAGES_TO_SCORE = 6_000;
/** In a large profile, a clue on this share of the pages tells as little as "the" does. */
const NEARLY_ALL = 0.8;
const MAX_CLUES = 48;
/** Lineages beyond the limit, since the second stage reorders them. */
const SPARE = 14;
const PER_LINEAGE = 4;
/** The index is asked for this many, so that routine sessions can be told and passed over. */
const CANDIDATES = 300;
const EXTRA_CANDIDATES = 10;
/** This many lineages with one title, but for its numbers, are a script's work. */
const ROUTINE_FROM = 8;

/** The clues that occur at all, in the query's order, each with the number of pages that have it. */
export async function countClues(view: IndexView, asked: readonly Clue[]): Promise<Counted[]> {
  const { pages: among, counts } = await view.frequencies(asked);
  const counted = asked.map((clue, at) => ({ ...clue, count: counts[at] ?? 0, among }));
  const clues = await Promise.all(counted.map((clue) => completed(view, clue)));
  const present = clues.filter(({ count }) => count > 0);
  const most = Math.max(PAGES_TO_SCORE, NEARLY_ALL * among);
  const telling = present.filter(({ count, kind }) => count <= most || kind === "quoted");
  const found = telling.some(({ kind }) => kind !== "support") ? telling : present;
  const rarest = new Set(found.toSorted((a, b) => a.count - b.count).slice(0, MAX_CLUES));
  return preferQuoted(found.filter((clue) => rarest.has(clue) || clue.kind === "quoted"));
}

/** A word that occurs nowhere is taken for the start of one that does. */
async function completed(view: IndexView, clue: Counted): Promise<Counted> {
  if (clue.count > 0 || clue.partial === undefined) return clue;
  const readings = [
    { ...clue, prefix: true },
    ...finishedTerms(clue.partial).map((term) => ({ ...clue, terms: [term] })),
  ];
  const { counts } = await view.frequencies(readings);
  const counted = readings.map((reading, at) => ({ ...reading, count: counts[at] ?? 0 }));
  return counted.find(({ count }) => count > 0) ?? clue;
}

export async function shortlist(
  view: IndexView,
  clues: readonly Counted[],
  { roles, periods, limit, favoured, verbatim }: Wanted,
): Promise<{ pages: Page[]; routine: Set<string> }> {
  const ask = (query: Pick<PageQuery, "phrases" | "order"> & Partial<PageQuery>): Promise<Page[]> =>
    view.pages({ roles, periods, limit: CANDIDATES + limit, perLineage: PER_LINEAGE, ...query });
  const questions = questionsFor(clues);
  const found: Page[] = [];
  for (const question of questions) {
    found.push(...(await ask(question)));
    // The rarest clues may occur only out of scope.
    if (lineagesOf(found).length >= limit) break;
  }
  const routine = routineAmong(found);
  const lineages = lineagesOf(found).sort((a, b) => +routine.has(a) - +routine.has(b));
  const chosen = new Set(lineages.slice(0, limit + SPARE));
  const pages = found.filter(({ lineage }) => chosen.has(lineage));

  // What the second stage rewards, and BM25 is blind to, must not be lost in the cut.
  const [first] = questions;
  const few = { limit: EXTRA_CANDIDATES };
  if (first && pages.length < found.length) {
    if (favoured.length > 0) pages.push(...(await ask({ ...first, ...few, periods: favoured })));
    if (verbatim.length > 0 && clues.some(({ count }) => count < PAGES_TO_SCORE / 4)) {
      pages.push(...(await ask({ phrases: [{ terms: verbatim }], order: "recency", ...few })));
    }
  }
  return { pages: [...new Map(pages.map((page) => [page.key, page])).values()], routine };
}

/** What to ask the index, until there are enough answers: the rarest clues first. */
function questionsFor(clues: readonly Counted[]): Pick<PageQuery, "phrases" | "order">[] {
  const matching = clues.filter(({ kind }) => kind !== "support").sort((a, b) => a.count - b.count);
  const groups: Counted[][] = [];
  let room = 0;
  for (const clue of matching.filter(({ count }) => count <= PAGES_TO_SCORE)) {
    if (clue.count > room) {
      groups.push([]);
      room = PAGES_TO_SCORE;
    }
    groups.at(-1)?.push(clue);
    room -= clue.count;
  }
  const everywhere = matching.filter(({ count }) => count > PAGES_TO_SCORE);
  const alone = everywhere.map((clue) => [clue]);
  return [
    ...groups.map((phrases) => ({ phrases, order: "relevance" as const })),
    ...(alone.length > 1 ? [everywhere, ...alone] : alone).map((phrases) => ({
      phrases,
      order: "recency" as const,
    })),
  ];
}

function lineagesOf(pages: readonly Page[]): string[] {
  return [...new Set(pages.map(({ lineage }) => lineage))];
}

function routineAmong(pages: readonly Page[]): Set<string> {
  const alike = Map.groupBy(pages, ({ title }) => title.replace(/[\da-f]*\d[\da-f]*/g, "0"));
  const crowds = [...alike.values()].map(lineagesOf).filter(({ length }) => length >= ROUTINE_FROM);
  return new Set(crowds.flat());
}
