// The paths that `@` can complete.
import { readdir } from "node:fs/promises";
import ignore, { type Ignore } from "ignore";

const MOST_PATHS = 50_000;

interface Folder {
  /** Relative, and empty or ending in a slash. */
  path: string;
  /** Each .gitignore above it, the nearest first, with the folder that holds it. */
  rules: [base: string, rules: Ignore][];
}

/** Shallowest first, so that the limit costs only the deepest. A folder ends in a slash. */
export async function listPaths(workspace: string): Promise<string[]> {
  const paths: string[] = [];
  const queue: Folder[] = [{ path: "", rules: [] }];
  for (const folder of queue) {
    if (paths.length >= MOST_PATHS) break;
    const place = `${workspace}/${folder.path}`;
    // A folder that cannot be read has nothing to offer.
    const entries = await readdir(place, { withFileTypes: true }).catch(() => []);
    const rules = [...folder.rules];
    if (entries.some((entry) => entry.name === ".gitignore" && entry.isFile())) {
      const text = await Bun.file(`${place}.gitignore`)
        .text()
        .catch(() => "");
      rules.unshift([folder.path, ignore({ allowRelativePaths: true }).add(text)]);
    }
    for (const entry of entries.sort(byName)) {
      const path = folder.path + entry.name + (entry.isDirectory() ? "/" : "");
      if (entry.name === ".git" || isIgnored(path, rules)) continue;
      paths.push(path);
      if (entry.isDirectory()) queue.push({ path, rules });
    }
  }
  return paths;
}

function isIgnored(path: string, layers: Folder["rules"]): boolean {
  for (const [base, rules] of layers) {
    const { ignored, unignored } = rules.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Hidden files come last. */
function byName({ name: a }: { name: string }, { name: b }: { name: string }): number {
  return Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1);
}
