// A restriction on reading also stops `cat FILE`. It cannot stop a program that finds its own way.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Word } from "./command-pattern.ts";
import type { Finding, Policy } from "./findings.ts";
import type { Folders } from "./folders.ts";
import { restrictionsOn } from "./judge-path.ts";
import { anchored } from "./real-path.ts";
import type { Script } from "./script.ts";

const READER = { name: "read", access: "read" } as const;

export function judgeArguments(policy: Policy, script: Script, folders: Folders): Finding[] {
  const rules = policy.rules.filter(({ effect, pattern }) => effect !== "allow" && pattern);
  if (rules.length === 0) return [];
  const paths = script.parts
    .filter(({ words }) => !/^(echo|printf)$/.test(words[0]?.text ?? ""))
    .flatMap(({ words }) => words.slice(1))
    .flatMap((word) => folders.all.flatMap((folder) => filesNamed(folder, word)));
  return [...new Set(paths)].flatMap((path) => restrictionsOn({ ...policy, rules }, READER, path));
}

/** The existing files that a word names, by itself, after `--option=`, or with a last wildcard. */
function filesNamed(folder: string, { text, dynamic }: Word): string[] {
  const name = text.replace(/^-[\w-]+=/, "");
  const path = anchored(folder, dynamic ? name.replace(/^\$(HOME|\{HOME\})\//, "~/") : name);
  if (existsSync(path)) return [path];
  const [parent, last] = [dirname(path), basename(path)];
  if (!dynamic || !existsSync(`${parent}/.`)) return [];
  const pattern = new Bun.Glob(last);
  return readdirSync(parent)
    .filter((entry) => pattern.match(entry) && (last.startsWith(".") || !entry.startsWith(".")))
    .map((entry) => `${parent}/${entry}`);
}
