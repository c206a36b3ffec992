// A reply is kept as passages that each read as Markdown alone. While it streams only the last
// one changes, and of a long reply only those on the screen are ever laid out.

const FENCE_OR_START = /^[ \t]*(`{3,}|~{3,})(.*)|(?<=\n\n)[^\s\d*+>-]/gm;
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m;

/** Cuts before each unindented line after a blank one, but never in a fence or a list. */
export function passagesOf(text: string): string[] {
  // A link may be defined far from where it is used.
  if (LINK_DEFINITION.test(text)) return [text];
  const cuts = [0];
  let fence: string | undefined;
  for (const match of text.matchAll(FENCE_OR_START)) {
    const [whole, mark, after = ""] = match;
    const unindented = /^\S/.test(whole) && text.endsWith("\n\n", match.index);
    if (!fence && unindented) cuts.push(match.index);
    if (!fence) fence = after.includes("`") ? undefined : mark;
    else if (mark?.startsWith(fence) && after.trim() === "") fence = undefined;
  }
  return cuts.map((start, at) => text.slice(start, cuts[at + 1])).filter((part) => /\S/.test(part));
}
