// A tool call: one line, and beneath it only what the user needs now.
import type { ToolCall } from "../../core/index.ts";
import { subjectOf } from "../../plugins/render/calls.ts";
import { clip, count, oneLine } from "../../plugins/render/text.ts";
import type { CallItem } from "../model/items.ts";
import { diffRows, diffTally, readDiff } from "./diff.ts";
import {
  bold,
  clean,
  DOT,
  dim,
  fold,
  green,
  hang,
  indent,
  red,
  widthOf,
  wrap,
  yellow,
} from "./style.ts";

const TAIL_ROWS = 5;
const DIFF_LINES = 24;

/** Each has a shape of its own, for screens with no colour. */
const BULLETS = { waiting: dim("○"), running: yellow("◐"), done: green("●"), failed: red("✗") };

export function callRows(item: CallItem, width: number, expanded: boolean): string[] {
  const { tally, body } = item.diff
    ? change(item.diff, width - 2, expanded)
    : printed(item, width, expanded);
  const name = `${BULLETS[item.status]} ${bold(oneLine(item.call.name, 64))} `;
  const after = tally && DOT + tally;
  const subject = readableSubject(item.call);
  const room = width - widthOf(name);
  const head = expanded
    ? hang(name, fold(clean(subject) + after, room))
    : [clip(name + oneLine(subject, Math.max(8, room - widthOf(after))) + after, width)];
  return [...head, ...indent(body)];
}

/** Says how much is folded away. */
export function moreLines(amount: number): string {
  return dim(`… ${count(amount, "more line")} · Ctrl+O`);
}

/** A line of output, as a terminal would have left it: a progress bar shows only its end. */
export function asPrinted(line: string): string {
  return clean(line.split("\r").findLast(Boolean) ?? "");
}

export function quoted(rows: readonly string[]): string[] {
  return hang(dim("│ "), rows, dim("│ "));
}

/** Where no one argument tells what a call is about, all of them do, without JSON's marks. */
function readableSubject(call: ToolCall): string {
  const subject = subjectOf(call);
  if (!subject.startsWith("{") || subject !== JSON.stringify(call.arguments)) return subject;
  const words = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value);
  return Object.entries(call.arguments)
    .map(([key, value]) => `${key}: ${[value].flat().map(words).join(", ")}`)
    .join("; ");
}

type Detail = { tally: string; body: string[] };

function change(diff: string, width: number, expanded: boolean): Detail {
  const lines = readDiff(clean(diff)).filter(({ sign }) => sign !== "");
  const shown = expanded ? lines : lines.slice(0, DIFF_LINES);
  const rows = diffRows(shown, width);
  const body = expanded ? rows : rows.slice(0, DIFF_LINES * 2);
  const hidden = lines.length - shown.length + rows.length - body.length;
  return { tally: diffTally(lines), body: hidden > 0 ? [...body, moreLines(hidden)] : body };
}

function printed({ output, status }: CallItem, width: number, expanded: boolean): Detail {
  if (output.trim() === "") return { tally: "", body: [] };
  const lines = output.trimEnd().split("\n");
  const room = width - 4;
  const tally = status === "running" || lines.length === 1 ? "" : dim(count(lines.length, "line"));
  if (expanded) return { tally, body: quoted(fold(lines.map(asPrinted).join("\n"), room)) };
  if (status === "done") {
    // One line of words tells how it went. The start of a JSON document does not.
    const silent = tally || /^(\{|\[\s*[{"])/.test(output);
    const gist = silent ? "" : oneLine(asPrinted(output.trimEnd()), Math.floor(width / 3));
    return { tally: tally || dim(gist), body: [] };
  }
  const tail = lines.slice(-TAIL_ROWS).map(asPrinted);
  // An error is prose, and is wrapped. Live output is clipped, so that its height holds still.
  const rows = tail.flatMap((line) =>
    status === "failed" ? wrap(line.slice(0, room * TAIL_ROWS), room) : [clip(line, room)],
  );
  return { tally, body: quoted(rows.slice(-TAIL_ROWS).map(dim)) };
}
