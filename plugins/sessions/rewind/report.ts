// What a rewind would do, or did, in words and as data.
import { relative } from "node:path";
import type { Look } from "../../contracts/index.ts";
import { table } from "../../render/table.ts";
import { count } from "../../render/text.ts";
import { ago } from "../../render/time.ts";
import { isInside } from "../places.ts";
import type { ConversationPlan } from "./conversation.ts";
import type { FilePlan } from "./files.ts";
import type { Point } from "./points.ts";

export interface Plan {
  point: Point;
  workspace: string;
  /** Each is absent when it is not being rewound. */
  conversation?: ConversationPlan;
  files?: FilePlan[];
}

export function describe({ point, workspace, conversation, files }: Plan, done: boolean): string {
  const lines = [`${done ? "Rewound" : "Rewind"} to before entry ${point.seq}: ${point.text}`];
  if (conversation) {
    const { removed, restored } = conversation;
    const back = restored > 0 ? `, ${restored} brought back` : "";
    lines.push(`Conversation: ${count(removed, "message")} taken out of the context${back}.`);
  }
  if (files) lines.push(files.length > 0 ? "Files:" : "Files: none to restore.");
  for (const file of files ?? []) {
    const path = isInside(file.path, workspace) ? relative(workspace, file.path) : file.path;
    lines.push(`  ${fileLine(file, path, done)}`);
  }
  if (files && point.copiedBy)
    lines.push("Files changed before the fork are the parent's to rewind.");
  lines.push("Shell commands are not undone.");
  if (done) lines.push("The history is kept, and this rewind can be rewound.");
  return lines.join("\n");
}

function fileLine(file: FilePlan, path: string, done: boolean): string {
  if (file.action === "keep") return `${done ? "kept" : "keep"} ${path} (conflict: ${file.reason})`;
  const verb = done ? `${file.action}d` : file.action;
  const [now, then] = [file.current, file.earlier].map(linesOf);
  const change = `+${surplus(then ?? [], now ?? [])} -${surplus(now ?? [], then ?? [])}`;
  return `${verb} ${path} (${change})`;
}

function linesOf(bytes: Buffer | undefined): string[] {
  return bytes?.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** How many of these lines the others lack. */
function surplus(lines: readonly string[], others: readonly string[]): number {
  const known = Map.groupBy(others, (line) => line);
  return lines.filter((line) => known.get(line)?.pop() === undefined).length;
}

export function document({ point, conversation, files }: Plan, done: boolean): object {
  return {
    seq: point.seq,
    done,
    conversation: conversation
      ? { removed: conversation.removed, restored: conversation.restored }
      : null,
    files:
      files?.map((file) =>
        file.action === "keep" ? file : { path: file.path, action: file.action },
      ) ?? null,
    draft: conversation?.draft ?? null,
  };
}

export function pointsTable(look: Look, points: readonly Point[]): string {
  const columns = [{ heading: "SEQ" }, { heading: "WHEN" }, { heading: "BEFORE", least: 20 }];
  const rows = points.map(({ seq, at, text }) => [String(seq), ago(at), text]);
  const advice = "Give a SEQ to go back to just before it. Add --preview to look first.";
  return `${table(look, columns, rows)}\n${advice}`;
}
