// What the `memory` tool and `/memory` do. A fact is a line; other lines are left as they are.
import { SkeinError } from "../../../core/index.ts";
import type { Outcome } from "../../contracts/index.ts";
import { count } from "../../render/text.ts";
import { readProse } from "../prose.ts";
import { update } from "./update.ts";

export interface Memory {
  file: string;
  /** In characters. */
  limit: number;
}

export function act(
  { file, limit }: Memory,
  action: "add" | "remove" | "list",
  content: string,
): string {
  if (action === "list") return readProse(file) || "Memory is empty.";
  const fact = factOn(content);
  if (fact === "") throw new SkeinError("usage", `Say which fact to ${action}.`);
  update(file, (text) =>
    action === "add" ? withFact(text, fact, limit) : withoutFact(text, fact),
  );
  return action === "add" ? "Remembered, for new sessions." : "Forgotten, for new sessions.";
}

export function command(memory: Memory, typed: string): Outcome {
  const [, verb = "", content = ""] = /^(\S*)\s*(.*)$/s.exec(typed) ?? [];
  const action = (["add", "remove", "list"] as const).find((known) => known === verb.toLowerCase());
  if (verb && !action) {
    throw new SkeinError("usage", `Memory has no action "${verb}". Use add TEXT or remove TEXT.`);
  }
  const said = act(memory, action ?? "list", content);
  const { file, limit } = memory;
  const text = readProse(file);
  const size = `${text.length} of ${count(limit, "character")}`;
  return { text: `${said}\n\n${file} (${size})`, data: { path: file, text } };
}

/** On one line, and without its bullet. */
function factOn(line: string): string {
  return line
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^[-*+] /, "");
}

function withFact(text: string, fact: string, limit: number): string {
  if (text.split("\n").some((line) => factOn(line).toLowerCase() === fact.toLowerCase()))
    return text;
  const longer = `${text}\n- ${fact}`.trim();
  if (longer.length <= limit) return longer;
  const over = count(longer.length - limit, "character");
  throw new SkeinError(
    "failed",
    `Memory would be ${over} over its limit. Remove a stale fact first.`,
  );
}

function withoutFact(text: string, part: string): string {
  const lines = text.split("\n");
  const sought = part.toLowerCase();
  const holding = lines.filter((line) => factOn(line).toLowerCase().includes(sought));
  const exact = holding.find((line) => factOn(line).toLowerCase() === sought);
  if (holding.length === 0) throw new SkeinError("not_found", `No fact has "${part}" in it.`);
  if (!exact && holding.length > 1) {
    const what = `${holding.length} facts have "${part}" in them. Give more of one:`;
    throw new SkeinError("usage", [what, ...holding].join("\n"));
  }
  return lines.filter((line) => line !== (exact ?? holding[0])).join("\n");
}
