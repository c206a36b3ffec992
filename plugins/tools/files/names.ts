// How the model's paths and patterns are read, and how paths are shown to it.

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
