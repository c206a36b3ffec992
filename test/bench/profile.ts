// Large made-up profiles, the same on every run. Words follow Zipf's law, as those of real text do.
import { reply, toolResult, writeRecord } from "../support/records.ts";

const VOCABULARY = 100_000;
const WORDS_PER_MESSAGE = 56;
const FIRST_DAY = Date.parse("2024-01-01");

export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

const spelling = seeded(1);

/** By rank: the first is the commonest, and common words are short. */
export const words = Array.from({ length: VOCABULARY }, (_, rank) => {
  const length = 3 + Math.floor(Math.log2(rank + 2) / 4 + spelling() * 2);
  return String.fromCharCode(...Array.from({ length }, () => 97 + Math.floor(spelling() * 26)));
});

export const zipf = (random: () => number) => words[Math.floor(VOCABULARY ** random()) - 1];

/** Writes sessions an hour apart, and gives the size of their text in bytes. */
export function fillProfile(
  home: string,
  sessions: number,
  messages: number,
  workspaceOf: (session: number) => string,
) {
  const random = seeded(2);
  let bytes = 0;
  for (let session = 0; session < sessions; session++) {
    const items = Array.from({ length: messages }, (_, at) => {
      let text = zipf(random);
      for (let left = random() * 2 * WORDS_PER_MESSAGE; left > 1; left--)
        text += ` ${zipf(random)}`;
      bytes += text.length;
      return at % 4 === 0 ? text : at % 4 === 2 ? toolResult("bash", text) : reply(text);
    });
    writeRecord(home, session.toString(16).padStart(8, "0"), items, {
      at: new Date(FIRST_DAY + session * 3_600_000).toISOString(),
      workspace: workspaceOf(session),
    });
  }
  return bytes;
}
