// A quick way through plain ASCII, which is most of what is indexed. Making a string of each word
// and looking it up would cost more than all the rest of a rebuild. But most terms are just the
// start of their word in lower case, so it is enough to remember how long a start, by hash.

const SLOTS = 1 << 18;
/** The term is not a start of the word, or the word has parts: ask each time. */
const ASK = 0;
const SPACE = 0x20;
const LOWER_CASE = 0x20;
/** No term is this many times the length of its word. */
const GROWTH = 2;

/** For each slot, a second hash of the word that is in it, then the length of its term. */
const table = new Int32Array(2 * SLOTS);

/**
 * The terms of a text's runs of letters and digits, each with a space before it.
 * `lookUp` gives a word's term, and whether it need not be asked about that word again.
 */
export function asciiTerms(
  text: string,
  lookUp: (word: string) => { term: string; settled: boolean },
): string {
  const out = Buffer.allocUnsafe(GROWTH * text.length + 1);
  let size = 0;
  for (let start = 0, end = 0; start < text.length; start = ++end) {
    let first = 0x811c9dc5 | 0;
    let second = 1;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      const lower = code | LOWER_CASE;
      if (!(lower >= 0x61 && lower <= 0x7a) && !(code >= 0x30 && code <= 0x39)) break;
      out[size + 1 + end - start] = lower;
      first = Math.imul(first ^ code, 0x01000193);
      second = Math.imul(second + code, 0x9e3779b1) ^ (second >>> 15);
    }
    if (end === start) continue;

    out[size++] = SPACE;
    const slot = 2 * ((first ^ (first >>> 18)) & (SLOTS - 1));
    const length = table[slot] === second ? (table[slot + 1] ?? ASK) : ASK;
    if (length !== ASK) {
      size += length;
      continue;
    }
    const word = text.slice(start, end);
    const { term, settled } = lookUp(word);
    table[slot] = second;
    table[slot + 1] = settled && word.toLowerCase().startsWith(term) ? term.length : ASK;
    for (let at = 0; at < term.length; at++) out[size++] = term.charCodeAt(at);
  }
  return out.toString("latin1", 0, size);
}
