// How the model's paths and patterns are read, and how paths are shown to it.

/** A folder such as `[id]` or `[...slug]` is a web framework's route, not a set of characters. */
const PLAIN_FOLDERS = /^(?:(?:[^*?[{\\/]*|\[+\.*\w{2,}\]+)\/)+/;

/** The NAME of `blob:NAME`. */
export function blobName(path: string): string | undefined {
  return path.startsWith("blob:") ? path.slice("blob:".length) : undefined;
}

/** Relative where it is inside the workspace. */
export function shownPath(workspace: string, path: string): string {
  if (path === workspace) return ".";
  return path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path;
}

/** A pattern with no slash is about a file's name, wherever the file is. */
export function atAnyDepth(pattern: string): string {
  return pattern.includes("/") ? pattern.replace(/^\.\//, "") : `**/${pattern}`;
}

/**
 * The folder that a pattern's plain start names, and the pattern below it. A search never leaves
 * that folder, so it is all that permissions need to judge.
 */
export function splitGlob(pattern: string, path = ""): { folder: string; rest: string } {
  const [start = ""] = PLAIN_FOLDERS.exec(pattern) ?? [];
  const rest = start ? pattern.slice(start.length) || "**" : atAnyDepth(pattern);
  const absolute = /^~?\//.test(start);
  return { folder: absolute ? start : `${path || "."}/${start}`, rest };
}
