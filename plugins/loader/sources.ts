// Where third-party plugins are. With none, finding that out costs one `stat`.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf, SkeinError } from "../../core/index.ts";
import type { Config } from "../contracts/index.ts";

export interface Source {
  /** Its file's or folder's name, which serves until the plugin has given its own. */
  name: string;
  origin: "profile" | "workspace" | "config" | "flag";
  /** A file, or a folder with an index file or a package.json. */
  path: string;
}

/** A file in each folder that `skein plugin add` made, holding its source. */
export const ADDED_MARK = ".added-from";

export const SCRIPT: RegExp = /\.[cm]?[jt]sx?$/;
/** Hidden files, shared code, packages, type declarations and tests. */
const NO_PLUGIN = /^[._]|^node_modules$|\.(d|test|spec)\.[cm]?[jt]sx?$/;

/** In load order, so that the most particular place wins. */
export function findSources(config: Config, paths: string[], flagged: readonly string[]): Source[] {
  const missing = flagged.find((path) => !existsSync(path));
  if (missing !== undefined) {
    throw new SkeinError("usage", `--plugin: there is no file or folder "${missing}".`);
  }
  const { home, workspace } = config;
  return [
    ...inFolder(join(home, "plugins"), "profile"),
    ...(workspace ? inFolder(join(workspace, ".skein", "plugins"), "workspace") : []),
    ...paths.map((path) => sourceAt(path, "config")),
    ...flagged.map((path) => sourceAt(resolve(path), "flag")),
  ];
}

export function inFolder(folder: string, origin: Source["origin"]): Source[] {
  if (!existsSync(folder)) return [];
  try {
    return readdirSync(folder)
      .filter((name) => !NO_PLUGIN.test(name))
      .sort()
      .map((name) => join(folder, name))
      .filter((path) => SCRIPT.test(path) || !existsSync(path) || statSync(path).isDirectory())
      .map((path) => sourceAt(path, origin));
  } catch (cause) {
    throw new SkeinError("usage", `Cannot list the plugins in ${folder}: ${messageOf(cause)}`);
  }
}

function sourceAt(path: string, origin: Source["origin"]): Source {
  return { name: basename(path).replace(SCRIPT, ""), origin, path };
}
