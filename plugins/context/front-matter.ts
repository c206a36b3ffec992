// The YAML between `---` lines at the start of a role or a skill.
import { messageOf } from "../../core/index.ts";

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;
const HOW = 'It must be YAML between --- lines, such as "description: Finds bugs".';

interface Document {
  /** With keys in lower case. Absent when there is no front matter. */
  fields?: Record<string, unknown>;
  body: string;
}

/** Front matter that is broken throws: taken as prose, its settings would be lost without a word. */
export function splitFrontMatter(text: string): Document {
  const [matter, yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  if (matter === undefined) {
    if (text.startsWith("---")) throw new Error("its front matter has no closing --- line.");
    if (text.startsWith("+++")) throw new Error(`its front matter is TOML. ${HOW}`);
    return { body: text };
  }
  // Text copied from a web page has no-break spaces.
  const table = parse(yaml.replaceAll("\u00a0", " ")) ?? {};
  if (typeof table !== "object" || Array.isArray(table)) {
    throw new Error(`its front matter has no fields. ${HOW}`);
  }
  const fields = Object.entries(table).map(([key, value]) => [key.toLowerCase(), value]);
  return { fields: Object.fromEntries(fields), body: text.slice(matter.length).trim() };
}

function parse(yaml: string): unknown {
  try {
    return Bun.YAML.parse(
      isYaml(yaml) ? yaml : yaml.replace(/^([\w-]+): +([^\s"'|>].*)$/gm, quoted),
    );
  } catch (cause) {
    const why = cause instanceof RangeError ? "It is nested too deep" : messageOf(cause);
    throw new Error(`its front matter cannot be read. ${why}.`, { cause });
  }
}

/** Files written for other agents often leave text such as `Use when: asked` unquoted. */
function quoted(line: string, key: string, value: string): string {
  return isYaml(line) ? line : `${key}: ${JSON.stringify(value)}`;
}

/** Too deep a nesting is not a slip that quotes would mend, so it is passed on. */
function isYaml(text: string): boolean {
  try {
    Bun.YAML.parse(text);
    return true;
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return false;
  }
}
