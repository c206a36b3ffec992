// Where a command's relative paths could start from, once its `cd`s have run.
import { resolve } from "node:path";
import { anchored, below, realPath } from "./real-path.ts";
import type { Part, Script } from "./script.ts";

const MAX_FOLDERS = 64;

export interface Folders {
  /** Real paths. Any `cd` may fail or be skipped, so each adds to those before it. */
  all: string[];
  /** There are no others. */
  known: boolean;
  inWorkspace: boolean;
}

export function foldersOf(script: Script, workspace: string): Folders {
  const all = new Set([workspace]);
  let known = !script.elsewhere;
  for (const part of script.parts) {
    if (!/^(cd|pushd|popd)$/.test(part.words[0]?.text ?? "")) continue;
    const target = part.words[1]?.text;
    known &&= isPlainCd(part) && !script.repeats && all.size <= MAX_FOLDERS;
    if (target === undefined || all.size > MAX_FOLDERS) continue;
    for (const folder of [...all]) {
      // The shell takes `..` by name first, and failing that, as the kernel does.
      all.add(realPath("/", resolve(anchored(folder, target)))).add(realPath(folder, target));
    }
  }
  const inWorkspace = known && [...all].every((folder) => below(workspace, folder) !== undefined);
  return { all: [...all], known, inWorkspace };
}

export function isPlainCd({ assignments, words }: Part): boolean {
  const [name, target, more] = words;
  const literal = target !== undefined && !target.dynamic && !target.text.startsWith("-");
  return name?.text === "cd" && literal && !more && assignments.length === 0;
}
