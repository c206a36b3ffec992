// Searching one history, by reading all of it: every message and the whole of every spill file.
import type { Store } from "../../../core/index.ts";
import { SEARCH_TOOL } from "../originals.ts";
import { matches, passageScore, weighted } from "../ranking/score.ts";
import { type Clue, cluesOf, placesOf, preferQuoted } from "../text/clues.ts";
import { cutStream, type Piece } from "../text/pieces.ts";
import { snippetOf } from "../text/snippet.ts";
import { termsOf } from "../text/terms.ts";
import type { History, Remembered } from "./history.ts";
import { labelOf, wholeText } from "./show.ts";

export interface Quest {
  query: string;
  /** Only in this entry. */
  seq?: number;
  /** Entries that the model can still see, and so has less need of. */
  inContext: ReadonlySet<number>;
  /** How many characters the answer may take. */
  room: number;
}

/** How many pieces were read, and how many of them have each clue. */
interface Tally {
  pieces: number;
  counts: number[];
}

interface Found {
  seq: number;
  label: string;
  piece: Piece;
  length: number;
  places: number[][];
  /** It has the query letter for letter, perhaps inside a longer word. */
  literal: boolean;
}

/** Pieces this short are shown whole, so the value beside a name comes with it. */
const PIECE = 800;
const SNIPPET = PIECE + 2;
const MAX_HITS = 8;
const MAX_PER_ENTRY = 4;
/** Past this many matches, only the better half is kept. */
const MAX_KEPT = 4_000;
const IN_CONTEXT_WEIGHT = 0.6;
/** For a clue that an earlier hit already shows: a query may ask for several things at once. */
const SHOWN_WEIGHT = 0.5;

export async function byQuery(store: Store, history: History, quest: Quest): Promise<string> {
  const { query, seq, room } = quest;
  const asked = cluesOf(query);
  const finders = asked.map(placesOf);
  const typed = query.replace(/^["“](.+)["”]$/s, "$1").toLowerCase();
  const tally: Tally = { pieces: 0, counts: asked.map(() => 0) };
  let kept: Found[] = [];
  let dropped = false;

  for await (const original of history.read()) {
    if (seq === undefined ? original.derived : original.seq !== seq) continue;
    for await (const piece of cutStream(wholeText(store, withoutSearches(original)), PIECE)) {
      const text = Bun.stripANSI(piece.text);
      const terms = termsOf(text);
      const places = finders.map((find) => find(terms));
      const literal = text.toLowerCase().includes(typed);
      tally.pieces += 1;
      tally.counts = tally.counts.map((count, at) => count + Math.sign(places[at]?.length ?? 0));
      if (!literal && !matches(places, asked)) continue;
      kept.push({
        seq: original.seq,
        label: labelOf(original),
        piece,
        length: terms.length,
        places,
        literal,
      });
      if (kept.length < MAX_KEPT) continue;
      kept = bestFirst(kept, weigh(asked, tally), quest).slice(0, MAX_KEPT / 2);
      dropped = true;
    }
  }

  const clues = weigh(asked, tally);
  const found = kept.filter(({ literal, places }) => literal || matches(places, clues));
  if (found.length === 0) {
    return "Nothing matches. Try other words, a part of a name, or no query for an outline.";
  }
  const shown: string[] = [];
  let left = room;
  for (const { label, piece } of choose(found, clues, quest)) {
    const { snippet } = snippetOf(piece.text, clues, query, Math.min(SNIPPET, room / 2));
    const hit = `${label}${piece.from > 0 ? `, offset ${piece.from}` : ""}\n${snippet}`;
    left -= hit.length + 2;
    if (left < 0) break;
    shown.push(hit);
  }
  const entries = `${new Set(found.map((hit) => hit.seq)).size}${dropped ? " or more" : ""}`;
  const how = "To read one in full, pass its number as around, with its offset if it has one.";
  return [`Matching entries: ${entries}. The best come first. ${how}`, ...shown].join("\n\n");
}

/** A search's own query would always match itself. */
function withoutSearches(original: Remembered): Remembered {
  const { message } = original;
  if (message.role !== "assistant") return original;
  const content = message.content.filter(
    (block) => block.type !== "tool_call" || !SEARCH_TOOL.test(block.name),
  );
  return { ...original, message: { ...message, content } };
}

/** A clue that occurs nowhere keeps its place in the list, but makes nothing a match. */
function weigh(asked: readonly Clue[], { counts, pieces }: Tally): Clue[] {
  const clues = asked.map((clue, at) => {
    const count = counts[at] ?? 0;
    return weighted({ ...clue, kind: count > 0 ? clue.kind : "support", count, among: pieces });
  });
  return preferQuoted(clues);
}

/** Of equals the latest, which is likelier to be what still holds. */
function bestFirst(found: readonly Found[], clues: readonly Clue[], quest: Quest): Found[] {
  const bonus = clues.reduce((sum, { weight }) => sum + weight, 0.01);
  const scoreOf = ({ seq, length, places, literal }: Found): number =>
    (passageScore(places, length / PIECE, clues) + (literal ? bonus : 0)) *
    (quest.inContext.has(seq) ? IN_CONTEXT_WEIGHT : 1);
  return found
    .map((hit) => ({ hit, score: scoreOf(hit) }))
    .sort((a, b) => b.score - a.score || b.hit.seq - a.hit.seq)
    .map(({ hit }) => hit);
}

/** One at a time, each the best of what the earlier ones do not show. */
function choose(found: readonly Found[], weights: readonly Clue[], quest: Quest): Found[] {
  const chosen: Found[] = [];
  let [rest, clues] = [found, weights];
  while (chosen.length < MAX_HITS) {
    const [best, ...others] = bestFirst(rest, clues, quest);
    if (!best) break;
    chosen.push(best);
    const fromEntry = chosen.filter(({ seq }) => seq === best.seq).length;
    const full = quest.seq === undefined && fromEntry >= MAX_PER_ENTRY;
    rest = others.filter((hit) => hit.seq !== best.seq || !(full || repeats(hit, best)));
    clues = clues.map((clue, at) =>
      best.places[at]?.length ? { ...clue, weight: clue.weight * SHOWN_WEIGHT } : clue,
    );
  }
  return chosen;
}

/** Neighbouring pieces overlap, so one match can be in both. */
function repeats(hit: Found, shown: Found): boolean {
  const nothingNew = hit.places.every(({ length }, at) => !length || shown.places[at]?.length);
  return nothingNew && Math.abs(hit.piece.from - shown.piece.from) < PIECE;
}
