// What is trusted: the content of every file under `.skein/`, and of every file that its code imports.
import {
  type BigIntStats,
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { SkeinError } from "../../core/index.ts";
import { importsOf, pluginPathsOf } from "./references.ts";

const MAX_FILES = 50_000;
const MAX_MIB = 1024;
const PIECE_BYTES = 64 * 1024;

export interface FilePrint {
  /** SHA-256 of a file's bytes, or where a link leads. */
  hash: string;
  /** While this stays the same, so do the bytes: nothing can set a change time back. */
  stamp?: string;
  /** What the file names for loading, as written. Known only once the file was found to run. */
  imports?: string[];
}

/** By path from the workspace. */
export type Fingerprint = Record<string, FilePrint>;

/** `known` spares reading the files that have not been touched since. */
export function fingerprint(
  workspace: string,
  folder: string,
  known: Fingerprint = {},
): Fingerprint {
  const prints = new Map<string, FilePrint>();
  const visited = new Set<string>();
  /** Real paths of the files that can run. It grows while it is gone through. */
  const runnable = new Set<string>();
  let bytes = 0;

  /** A file of an installed package runs only if something imports it. */
  function walk(path: string, installed = false): void {
    if (!existsSync(path)) return;
    const real = realpathSync(path);
    // Pointing a link at another trusted file changes what runs.
    if (real !== path) prints.set(relative(workspace, path), { hash: `link to ${real}` });
    if (visited.has(real)) return;
    visited.add(real);
    const stats = statSync(real, { bigint: true });
    if (stats.isFile()) bytes += Number(stats.size);
    if (visited.size > MAX_FILES || bytes > MAX_MIB * 2 ** 20) throw tooLarge(folder);
    if (stats.isDirectory()) {
      const names = readdirSync(real).filter((name) => name !== ".git");
      for (const name of names) walk(join(real, name), installed || name === "node_modules");
      if (!installed) follow("./", real);
    } else if (stats.isFile()) {
      const key = relative(workspace, real);
      prints.set(key, printOf(real, stats, known[key]));
      if (!installed) runnable.add(real);
    }
  }

  function follow(specifier: string, from: string): void {
    const target = resolved(specifier, from);
    if (target === undefined) return;
    walk(target);
    runnable.add(realpathSync(target));
  }

  walk(folder);
  for (const path of pluginPathsOf(join(folder, "config.toml"))) walk(resolve(folder, path));
  for (const file of runnable) {
    const print = prints.get(relative(workspace, file));
    if (!print) continue;
    print.imports ??= importsOf(file);
    for (const specifier of print.imports) follow(specifier, dirname(file));
  }
  return Object.fromEntries(prints);
}

function printOf(path: string, stats: BigIntStats, known: FilePrint | undefined): FilePrint {
  const stamp = `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
  // Files of the kernel claim to be empty, and reading one may never end.
  if (stats.size === 0n) return { hash: "empty", imports: [] };
  if (known?.stamp === stamp) return { ...known };
  return { hash: hashOf(path), stamp };
}

/** In pieces, so that a large file costs no more memory than a small one. */
function hashOf(path: string): string {
  const hasher = new Bun.SHA256();
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  const fd = openSync(path, "r");
  try {
    for (let size = readSync(fd, piece); size > 0; size = readSync(fd, piece)) {
      hasher.update(piece.subarray(0, size));
    }
  } finally {
    closeSync(fd);
  }
  return hasher.digest("hex");
}

/** The file that the runtime would load. Built-in modules and missing ones have none. */
function resolved(specifier: string, from: string): string | undefined {
  try {
    const path = Bun.resolveSync(specifier, from).replace(/\?.*/, "");
    return isAbsolute(path) && existsSync(path) ? path : undefined;
  } catch {
    // Should it appear later, it is a new file in the fingerprint.
    return undefined;
  }
}

function tooLarge(folder: string): SkeinError {
  const what = `${folder} reaches more than 50,000 files or 1 GiB, which is too much to check.`;
  return new SkeinError("usage", `${what} Look for a link that leads out of it.`);
}

export interface Difference {
  path: string;
  change: "new" | "changed" | "removed";
}

/** Empty when the content is the same. */
export function differences(before: Fingerprint, now: Fingerprint): Difference[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(now))];
  return [...new Set([...old.keys(), ...current.keys()])].sort().flatMap((path): Difference[] => {
    if (old.get(path)?.hash === current.get(path)?.hash) return [];
    return [{ path, change: !old.has(path) ? "new" : current.has(path) ? "changed" : "removed" }];
  });
}
