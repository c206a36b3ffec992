// Paths, as people type and read them.
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { SessionSummary } from "../contracts/index.ts";

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Gone, or out of this user's reach: no place to work either way.
    return false;
  }
}

export function isInside(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
}

/** A path that no shell has seen, so that `~` is still in it. */
export function typedPath(folder: string, typed: string): string {
  return resolve(folder, typed.replace(/^~(?=\/|$)/, homedir));
}

export function shortPath(path: string): string {
  const home = homedir();
  return home.length > 1 && isInside(path, home) ? `~${path.slice(home.length)}` : path;
}

/** The folder, marked when it is gone or is not the repository's main checkout. */
export function placeOf({ workspace, repository, branch }: SessionSummary): string {
  if (workspace === null) return "";
  const path = shortPath(workspace);
  if (!isFolder(workspace)) return `${path} (gone)`;
  if (repository === null || repository === workspace) return path;
  const linked = !isInside(workspace, repository) || existsSync(`${workspace}/.git`);
  return linked ? `${path} (worktree${branch ? ` ${branch}` : ""})` : path;
}
