// The paths that permissions judge for a tool that reads.

/** A blob is the session's own output, so there is nothing to judge. */
export function readTargets(path = "."): string[] {
  return path.startsWith("blob:") ? [] : [path];
}

/**
 * The folder that a pattern's plain start names, and the pattern below it. A search never leaves
 * that folder, so it is all that permissions need to judge.
 */
export function splitGlob(pattern: string, path = ""): { folder: string; rest: string } {
  // A folder such as `[id]` or `[...slug]` is a web framework's route, not a set of characters.
  const [start = ""] = /^(?:(?:[^*?[{\\/]*|\[+\.*\w{2,}\]+)\/)+/.exec(pattern) ?? [];
  const rest = start ? `./${pattern.slice(start.length) || "**"}` : pattern;
  const absolute = /^~?\//.test(start);
  return { folder: absolute ? start : `${path || "."}/${start}`, rest };
}
