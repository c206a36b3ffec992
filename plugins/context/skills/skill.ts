// The Agent Skills format (https://agentskills.io): a folder whose SKILL.md starts with YAML.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../../core/index.ts";

const MAX_BYTES = 1024 * 1024;
/** The format's own limit. */
const MAX_DESCRIPTION = 1024;

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md. */
  file: string;
  /** The instructions. */
  body: string;
  /** Kept from the model until the user calls it. */
  userOnly: boolean;
}

export interface Found {
  skills: Skill[];
  problems: string[];
}

/** A later folder's skill hides an earlier namesake. */
export function findSkills(folders: readonly string[]): Found {
  const skills = new Map<string, Skill>();
  const problems: string[] = [];
  for (const folder of folders.flatMap(subfolders)) {
    try {
      const name = readdirSync(folder).find((each) => each.toLowerCase() === "skill.md");
      if (!name) throw new Error("it has no SKILL.md.");
      const skill = readSkill(join(folder, name));
      skills.set(skill.name, skill);
    } catch (error) {
      problems.push(`The skill in ${folder} is left out: ${messageOf(error)}`);
    }
  }
  return { skills: [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}

function subfolders(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path) && statSync(path).isDirectory());
}

export function readSkill(file: string): Skill {
  return parseSkill(readText(file), file);
}

export function readText(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MAX_BYTES) {
    throw new Error(`${basename(file)} must be a file of at most 1 MiB.`);
  }
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes("\0")) throw new Error(`${basename(file)} is not UTF-8 text.`);
  return text.replace(/\r\n?/g, "\n");
}

export function parseSkill(text: string, file: string): Skill {
  const [head, yaml = ""] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  if (!head) throw new Error("SKILL.md must start with a name and description between --- lines.");
  const fields = frontMatter(yaml.replaceAll("\u00a0", " "));
  const name = String(fields.get("name") ?? basename(dirname(file)))
    .trim()
    .toLowerCase()
    .replace(/\s+/g, "-");
  if (!/^[\p{L}\p{N}_-]{1,64}$/u.test(name)) {
    throw new Error('its name must be up to 64 letters, digits and "-".');
  }
  const description = fields.get("description");
  if (typeof description !== "string" || description.trim() === "") {
    throw new Error("it needs a description, by which the model knows when to use it.");
  }
  return {
    name,
    description: description.trim().replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION),
    file,
    body: text.slice(head.length).trim(),
    userOnly: fields.get("disable-model-invocation") === true,
  };
}

function frontMatter(yaml: string): Map<string, unknown> {
  let fields: unknown;
  try {
    fields = Bun.YAML.parse(yaml);
  } catch {
    // Skills written for other agents often leave text such as "Use when: …" unquoted.
    const quoted = (_: string, key: string, value: string): string =>
      `${key}: ${JSON.stringify(value)}`;
    fields = Bun.YAML.parse(yaml.replace(/^([\w-]+): +([^\s"'|>].*[:\]].*)$/gm, quoted));
  }
  return new Map(Object.entries(fields ?? {}).map(([key, value]) => [key.toLowerCase(), value]));
}
