// Whether a rule's pattern covers one simple command. Allowing is literal, and restricting generous.
import { basename } from "node:path";
import { patternWords, wildcard } from "./rules.ts";

export interface Word {
  /** Without quotes. Expansions stay as they were written. */
  text: string;
  /** Only the shell can tell what it becomes. */
  dynamic?: boolean;
}

/** Word for word. `*` alone stands for any number of words, and at the very end for all the rest. */
export function allows(pattern: string, words: readonly Word[]): boolean {
  const wanted = patternWords(pattern);
  const ends = reach(wanted, words, (want, at) => fits(want, words[at]?.text));
  return pattern.endsWith("*") ? ends.includes(true) : ends[words.length] === true;
}

/**
 * Also with a path before the program, more arguments, or options in between: `git push` covers
 * `/usr/bin/git -C app push origin`. `maybe` when it depends on what the shell expands.
 */
export function restricts(pattern: string, words: readonly Word[]): "yes" | "maybe" | "no" {
  const program = (text: string, at: number): string =>
    at === 0 ? basename(text).toLowerCase() : text;
  const wanted = patternWords(pattern).map(program);
  const texts = words.map(({ text }, at) => program(text, at));
  const isOption = (text = ""): boolean => text.startsWith("-");
  const matches = (want: string, at: number): boolean =>
    fits(want, texts[at]) || holdsFlags(want, texts[at]);
  const skips = (want: string, at: number, index: number): boolean =>
    index > 0 && (isOption(want) || isOption(texts[at]) || isOption(texts[at - 1]));
  if (reach(wanted, words, matches, skips).includes(true)) return "yes";
  // A dynamic word could split into all that the pattern still wants.
  const open = words.findIndex(({ dynamic }) => dynamic);
  if (open < 0) return "no";
  const assumed = (want: string, at: number): boolean => at >= open || matches(want, at);
  const padded = [...words.slice(0, open), ...wanted];
  return reach(wanted, padded, assumed, skips).includes(true) ? "maybe" : "no";
}

/** `test:*` also fits `test`, as people who know other agents' rules expect. */
function fits(want: string, text: string | undefined): boolean {
  return text !== undefined && (wildcard(want, text) || want === `${text}:*`);
}

/** `-rf` is in `-fr` and in `-rfv`. */
function holdsFlags(want: string, text = ""): boolean {
  const bundle = /^-[a-zA-Z]+$/;
  return bundle.test(want) && bundle.test(text) && [...want].every((flag) => text.includes(flag));
}

/** For each count of leading words, whether the whole pattern can match exactly those. */
function reach(
  wanted: readonly string[],
  { length }: { length: number },
  matches: (want: string, at: number) => boolean,
  skips?: (want: string, at: number, index: number) => boolean,
): boolean[] {
  let ends = Array.from({ length: length + 1 }, (_, count) => count === 0);
  for (const [index, want] of wanted.entries()) {
    const next = ends.map(() => false);
    for (let at = 0; at < length; at++) {
      if (!ends[at]) continue;
      if (want === "*" || skips?.(want, at, index)) ends[at + 1] = true;
      next[at + 1] = matches(want, at);
    }
    if (want !== "*") ends = next;
  }
  return ends;
}
