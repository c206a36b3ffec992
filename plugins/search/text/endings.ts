// The index holds stems, so a word cut off inside its ending starts none of them.
import { tokensOf } from "./terms.ts";

const ENDINGS = "ing ed ies ation ion ment ness ity able ible ance ence ize ive ous".split(" ");
/** Shorter words that only seem cut off are too many: "taxi" is not "taxing". */
const LEAST_LENGTH = 6;

/**
 * The terms that a word would have, were its ending finished.
 *
 * @example
 * finishedTerms("migrati"); // ["migrat", …]
 */
export function finishedTerms(typed: string): string[] {
  if (typed.length < LEAST_LENGTH) return [];
  const word = typed.toLowerCase();
  const finished = ENDINGS.flatMap((ending) =>
    Array.from(ending, (_, cut) => cut)
      .filter((cut) => cut > 0 && word.endsWith(ending.slice(0, cut)))
      .map((cut) => word + ending.slice(cut)),
  );
  return [...new Set(tokensOf(finished.join(" ")).map(({ term }) => term))];
}
