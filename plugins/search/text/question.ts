// A query across sessions, which is often a whole question: what it is about, and when.
import type { Period } from "../../contracts/index.ts";
import { type Clue, cluesOf, subjectOf, withoutQuoted } from "./clues.ts";
import { datesIn } from "./dates.ts";
import { tokensOf } from "./terms.ts";

export interface Question {
  clues: Clue[];
  /** All its terms as one phrase, which finds a pasted error message. Empty when a clue is that. */
  verbatim: string[];
  periods: Period[];
  /** It asks for a time and nothing else, as in "what did we discuss yesterday?". */
  dateAlone: boolean;
}

/** Words that frame a question about a conversation, and were seldom said in it. */
const FRAMING =
  /(?<!\S)(?:talk(?:ed|ing)?|discuss(?:ed|ing|ions?)?|mention(?:ed)?|sa(?:y|id)|t(?:ell|old)|ask(?:ed)?|describe[ds]?|conversations?|chats?|topics?|(?:some)?things?|earlier|recently|like|work(?:ed|ing)? on|(?:kind|type|sort)s? of)(?=[\s?!,]|$)/gi;
/** For framing words and the words of a date. They still count, since any of them may be meant. */
const ASIDE_WEIGHT = 0.25;
const MAX_VERBATIM_TERMS = 40;

export async function readQuestion(query: string, now: Date): Promise<Question> {
  const unquoted = withoutQuoted(query);
  const { periods, rest } = await datesIn(unquoted, now);
  const subject = subjectOf(rest.replace(FRAMING, " "));
  const central = new Set(subject.flatMap(({ terms }) => terms));
  const aside = subject.length > 0 ? "support" : "plain";
  const clues = cluesOf(query).map(
    (clue): Clue =>
      clue.kind === "quoted" || clue.terms.some((term) => central.has(term))
        ? clue
        : {
            ...clue,
            kind: clue.kind === "plain" ? aside : clue.kind,
            weight: clue.weight * ASIDE_WEIGHT,
          },
  );
  const terms = tokensOf(query).map(({ term }) => term);
  const known = clues.some((clue) => clue.terms.join(" ") === terms.join(" "));
  return {
    clues,
    verbatim: known || terms.length > MAX_VERBATIM_TERMS ? [] : terms,
    periods,
    dateAlone: periods.length > 0 && subject.length === 0 && unquoted === query,
  };
}
