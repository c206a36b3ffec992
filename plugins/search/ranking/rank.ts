// The second stage: reading the shortlisted pages closely, and grouping what matches by lineage.
import type { Page, PassageRole, Period } from "../../contracts/index.ts";
import type { PlacedPassage } from "../indexer.ts";
import { HITS_PER_SESSION } from "../match.ts";
import { termsOf } from "../text/terms.ts";
import {
  type Counted,
  type Evidence,
  evidenceIn,
  type Hit,
  rarity,
  type Scale,
  scoreSession,
  timeliness,
  weighted,
} from "./score.ts";

export interface ReadPage extends Page {
  passages: readonly PlacedPassage[];
}

export interface Criteria {
  clues: readonly Counted[];
  roles?: readonly PassageRole[];
  /** Only passages in one of these count. */
  periods?: readonly Period[];
  favoured: readonly Period[];
  /** Lineages that look like a script's work. */
  routine: ReadonlySet<string>;
}

/** A lineage, by the one of its sessions that matches best. */
export interface Ranked {
  lineage: string;
  session: string;
  /** Best first, and no entry twice. Empty when only the title matches. */
  hits: PlacedPassage[];
}

/** The shortlisted part of one session. */
interface Reading extends Pick<Page, "session" | "lineage"> {
  /** As terms. */
  title: string;
  length: number;
  passages: PlacedPassage[];
  evidence: Evidence<PlacedPassage>[];
}

const ROUTINE_WEIGHT = 0.25;

/** Best first, and of equals the latest. */
export function rank(pages: readonly ReadPage[], criteria: Criteria): Ranked[] {
  const bySession = Map.groupBy(pages, ({ session }) => session);
  const readings = [...bySession.values()].flatMap((own) => readingOf(own, criteria) ?? []);
  const scale = scaleOf(readings, criteria);
  const scored = readings.flatMap((reading) => {
    const hits = scoreSession(reading, scale);
    const [best] = hits;
    const weight = criteria.routine.has(reading.lineage) ? ROUTINE_WEIGHT : 1;
    return best ? [{ reading, hits, score: best.score * weight, at: best.passage.at }] : [];
  });
  const ranked = new Map<string, Ranked>();
  for (const { reading, hits } of scored.sort((a, b) => b.score - a.score || b.at - a.at)) {
    const { lineage, session } = reading;
    if (!ranked.has(lineage)) ranked.set(lineage, { lineage, session, hits: distinct(hits) });
  }
  return [...ranked.values()];
}

function readingOf(pages: readonly ReadPage[], criteria: Criteria): Reading | undefined {
  const { clues, roles, periods } = criteria;
  const [first] = pages;
  if (!first) return undefined;
  const title = roles ? "" : termsOf(first.title);
  const counts = ({ role, terms, at }: PlacedPassage): boolean =>
    // A title that has since been changed is no longer one.
    (role === "title" ? terms === title : (roles?.includes(role) ?? true)) &&
    (periods?.some(([from, to]) => at >= from && at < to) ?? true);
  const inOrder = pages.toSorted((a, b) => a.key - b.key);
  const passages = inOrder.flatMap((page) => page.passages.filter(counts));
  const length = total(passages, ({ terms }) => terms.length);
  const { session, lineage } = first;
  return { session, lineage, title, length, passages, evidence: evidenceIn(passages, clues) };
}

/** The index counts pages. The shortlist serves as the sample that says the rest. */
function scaleOf(readings: readonly Reading[], { clues, favoured }: Criteria): Scale {
  const length = total(readings, (reading) => reading.length);
  const passages = total(readings, (reading) => reading.passages.length);
  const byPassage = clues.map((clue, at) => {
    const having = readings
      .map(({ evidence }) => evidence.filter(({ places }) => places[at]?.length).length)
      .filter(Boolean);
    const perPage = total(having, Number) / having.length || 1;
    const among = (clue.among * passages) / readings.length;
    return weighted({ ...clue, count: Math.min(among, clue.count * perPage), among });
  });
  const timely = total(readings, (reading) => timeliness(reading.passages[0]?.at ?? 0, favoured));
  return {
    bySession: clues.map(weighted),
    byPassage,
    sessionLength: length / readings.length,
    passageLength: length / passages,
    favoured,
    favouredRarity: rarity(timely, readings.length),
  };
}

function distinct(hits: readonly Hit<PlacedPassage>[]): PlacedPassage[] {
  const chosen: PlacedPassage[] = [];
  for (const { passage } of hits) {
    if (passage.role === "title" || chosen.some(({ seq }) => seq === passage.seq)) continue;
    if (chosen.push(passage) === HITS_PER_SESSION) break;
  }
  return chosen;
}

function total<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}
