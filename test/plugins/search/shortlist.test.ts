import { expect, test } from "bun:test";
import { countClues, shortlist } from "../../../plugins/search/ranking/shortlist.ts";
import { cluesOf } from "../../../plugins/search/text/clues.ts";

const COUNTS = { rare: 10, mid: 4_000, half: 5_000, x1: 9_900, x2: 9_950 };

/** What is asked of an index of 10,000 pages, none of which is in scope. */
async function questionsFor(query: string) {
  const asked = [];
  const view = {
    frequencies: async (phrases) => ({
      pages: 10_000,
      counts: phrases.map(({ terms }) => COUNTS[terms[0]] ?? 0),
    }),
    async pages({ phrases, order }) {
      asked.push(`${order}: ${phrases.map(({ terms }) => terms).join(" ")}`);
      return [];
    },
  };
  const clues = await countClues(view, cluesOf(query));
  await shortlist(view, clues, { limit: 3, favoured: [], verbatim: [] });
  return asked;
}

test("a large index is asked about the rarest words first, and the others only if need be", async () => {
  expect(await questionsFor("half x1 mid absent rare")).toEqual([
    "relevance: rare mid",
    "relevance: half",
  ]);
});

test("words that are on nearly every page are still found when the query has no others", async () => {
  expect(await questionsFor("x2 x1")).toEqual(["recency: x1 x2", "recency: x1", "recency: x2"]);
});
