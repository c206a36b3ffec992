// Finding and reading role files.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describeIssues, messageOf, SkeinError } from "../../../core/index.ts";
import { readProse } from "../prose.ts";

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;
const FIELDS = v.strictObject({
  /** Other agents' files have it. Here the file's name decides. */
  name: v.optional(v.unknown()),
  description: v.nullish(v.string()),
  model: v.nullish(v.string()),
  tools: v.nullish(v.union([v.string(), v.array(v.string())], "expected a list of tools")),
});

export interface Role {
  name: string;
  file: string;
  prompt: string;
  description?: string;
  model?: string;
  tools?: string[];
}

/** One bad file does not hide the others: its description says what is wrong. */
export function listRoles(folder: string): { name: string; description?: string }[] {
  return filesIn(folder).map(({ name, file }) => {
    try {
      return { name, description: parseRole(name, file).description };
    } catch (error) {
      return { name, description: messageOf(error) };
    }
  });
}

export function readRole(folder: string, wanted: string): Role {
  const all = filesIn(folder);
  const found =
    all.find(({ name }) => name === wanted) ??
    all.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (found) return parseRole(found.name, found.file);
  const names = all.map(({ name }) => name).join(", ");
  const advice = names ? `The roles are: ${names}.` : `Write its prompt in ${folder}/NAME.md.`;
  throw new SkeinError("usage", `There is no role "${wanted}". ${advice}`);
}

function filesIn(folder: string): { name: string; file: string }[] {
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((entry) => /^[^.].*\.md$/i.test(entry))
    .map((entry) => ({ name: entry.slice(0, -".md".length), file: join(folder, entry) }));
}

function parseRole(name: string, file: string): Role {
  const refuse = (why: string): never => {
    throw new SkeinError("usage", `Bad role in ${file}: ${why}`);
  };
  const text = readProse(file);
  const [matter = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  // Read as prose, its restriction of the tools would be lost without a word.
  if (!matter && text.startsWith("---")) refuse("its front matter has no closing --- line.");
  if (text.startsWith("+++") || /^\w+\s*=/m.test(yaml)) {
    refuse('its front matter must be YAML between --- lines, such as "tools: [read, grep]".');
  }
  let table: unknown;
  try {
    table = Bun.YAML.parse(yaml.replace(/^\w+(?=\s*:)/gm, (key) => key.toLowerCase())) ?? {};
  } catch (error) {
    refuse(`${messageOf(error)}. Put quotes around a value that has a colon in it.`);
  }
  const checked = v.safeParse(FIELDS, table);
  const { description, model, tools } = checked.success
    ? checked.output
    : refuse(describeIssues(checked.issues));
  return {
    name,
    file,
    prompt: text.slice(matter.length).trim(),
    description: description ?? undefined,
    model: model ?? undefined,
    tools: typeof tools === "string" ? tools.split(/[\s,]+/).filter(Boolean) : (tools ?? undefined),
  };
}
