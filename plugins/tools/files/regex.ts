// The model's regular expression, which is often written in another dialect than JavaScript's.
import { messageOf, SkeinError } from "../../../core/index.ts";

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

export function compile(pattern: string, ignoreCase = false): RegExp {
  const folds = ignoreCase || pattern.startsWith("(?i)");
  const source = pattern
    .replace(/^\(\?i\)/, "")
    .replace(/\[:(\w+):\](?=.*\])/g, (whole, name) => POSIX_CLASSES[name] ?? whole);
  // Unicode mode refuses harmless escapes such as `\-`, so it is used only where it is needed.
  const unicode = /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(source) ? "u" : "";
  try {
    return new RegExp(source, (folds ? "i" : "") + unicode);
  } catch (error) {
    const advice = "To match ( [ { * + ? as text, put a backslash before it.";
    throw new SkeinError("usage", `${messageOf(error)}. ${advice}`);
  }
}

/** What in a pattern may be the reason that nothing matched. */
export function pitfallIn(source: string): string | undefined {
  if (/(?<![\\^])\\n/.test(source)) return "Each line is searched alone, so \\n never matches.";
  if (!/(?<!\\)\\[|<]/.test(source)) return undefined;
  return "Here \\| and \\< are plain characters: write a|b for either, and \\b for a word's edge.";
}
