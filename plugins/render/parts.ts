// From entries to what a reader sees of them, in no particular format.
import {
  callsOf,
  type Entry,
  type EntryOf,
  type InputBlock,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  textOf,
} from "../../core/index.ts";
import { oneLine } from "./text.ts";

/** Text is raw: each format makes it inert. */
export type Part =
  | { kind: "prompt"; at: string; content: readonly InputBlock[] }
  | { kind: "reply"; text: string }
  /** Said, but not to the reader: reasoning, and what the program told the model. */
  | { kind: "aside"; label: string; text: string }
  | ToolPart
  /** Something that happened to the conversation. `text` is Markdown. */
  | { kind: "mark"; tone: "compaction" | "change" | "failure"; label: string; text?: string };

/** A call, its result, or both. */
export type ToolPart = { kind: "tool"; id: string; name: string } & {
  call?: ToolCall;
  result?: ToolResultMessage;
};

/** The reasons of edits that make room. */
export const COMPACTIONS: ReadonlyMap<string, string> = new Map([
  ["notes", "Compacted: old tool output became notes"],
  ["shorten", "Compacted: long messages were shortened"],
  ["summary", "Compacted: earlier messages became a summary"],
]);

const CHANGES: ReadonlyMap<string, string> = new Map([
  ["clear", "The context was cleared"],
  ["rewind", "Rewound: the model no longer sees what followed an earlier prompt"],
  ["attachment", "An attachment was dropped from the context"],
]);

const ASIDES: ReadonlyMap<string, string> = new Map([
  ["checkpoint", "Checkpoint"],
  ["failed", "A reply that broke off"],
]);

/** An empty reply says nothing, and a summary is shown with the edit that used it. */
const SILENT_ASIDES = ["empty", "summary"];

export function partsOf(entry: Entry): Part[] {
  if (entry.type === "edit") return editParts(entry);
  if (entry.type === "fact" && entry.name === "turn_end") return endParts(entry);
  if (entry.type !== "message" || SILENT_ASIDES.includes(entry.aside ?? "")) return [];
  if (entry.aside === undefined) return messageParts(entry.message, entry.at);
  const calls = callsOf(entry.message).map((call) => call.name + JSON.stringify(call.arguments));
  const text = [textOf(entry.message), ...calls].join("\n").trim();
  const label = ASIDES.get(entry.aside) ?? `Outside the context: ${entry.aside}`;
  return text ? [{ kind: "aside", label, text }] : [];
}

function messageParts(message: Message, at: string): Part[] {
  if (message.role === "tool_result") {
    return [{ kind: "tool", id: message.call_id, name: message.name, result: message }];
  }
  if (message.role === "user") {
    if (!message.source) return [{ kind: "prompt", at, content: message.content }];
    const text = textOf(message);
    const label =
      message.source === "shell" ? oneLine(text.split("\n", 1)[0] ?? "", 120) : "Told to the model";
    return [{ kind: "aside", label, text }];
  }
  const said = message.content.flatMap((block): Part[] => {
    if (block.type === "tool_call" || block.text.trim() === "") return [];
    const { text } = block;
    return [
      block.type === "text" ? { kind: "reply", text } : { kind: "aside", label: "Reasoning", text },
    ];
  });
  const calls = callsOf(message);
  return [
    ...said,
    ...calls.map((call): Part => ({ kind: "tool", id: call.id, name: call.name, call })),
  ];
}

function editParts({ reason, changes, at }: EntryOf<"edit">): Part[] {
  const inserted = changes.flatMap(({ insert = [] }) => insert);
  const fresh = inserted.filter(({ id }) => id === undefined).map(({ message }) => message);
  const compaction = COMPACTIONS.get(reason);
  if (compaction) {
    const text = reason === "summary" ? fresh.map(textOf).join("\n\n") : undefined;
    return [{ kind: "mark", tone: "compaction", label: compaction, text }];
  }
  if (reason === "fork") {
    const copies = inserted.flatMap(({ message }) => messageParts(message, ""));
    return [...copies, FORKED];
  }
  if (reason === "repair") return fresh.flatMap((message) => messageParts(message, at));
  if (reason === "reasoning") return [];
  const label = CHANGES.get(reason) ?? `The context was edited: ${reason}`;
  return [{ kind: "mark", tone: "change", label }];
}

export const FORKED: Part = { kind: "mark", tone: "change", label: "Forked here" };

function endParts({ data }: EntryOf<"fact">): Part[] {
  if (data?.status === "interrupted") return [{ kind: "mark", tone: "change", label: "Stopped" }];
  if (data?.status !== "error") return [];
  return [{ kind: "mark", tone: "failure", label: `The turn failed: ${data.error}` }];
}

/** The same parts, with each call held back until it can be shown with its result. */
export async function* paired(parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  const waiting: ToolPart[] = [];
  for await (const part of parts) {
    if (part.kind !== "tool") yield* [...waiting.splice(0), part];
    else if (!part.result) waiting.push(part);
    else {
      const at = waiting.findIndex(({ id }) => id === part.id);
      yield at < 0 ? part : { ...waiting.splice(at, 1)[0], ...part };
    }
  }
  yield* waiting;
}

/** The change that a result made to a file, if it says. */
export function diffOf(result: ToolResultMessage | undefined): string | undefined {
  const diff = result?.details?.diff;
  return typeof diff === "string" && diff.trim() !== "" ? diff : undefined;
}

/** `2026-03-01 14:05 UTC`. */
export function utcMinute(at: string): string {
  const time = new Date(at);
  return Number.isNaN(+time) ? at : `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
