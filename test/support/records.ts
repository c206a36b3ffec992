// Records written straight to disk, for tests that need many sessions or chosen times.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Draft, FORMAT, type Header, type Setup, userMessage } from "../../core/index.ts";

export interface RecordOptions extends Partial<Header> {
  at?: string;
  workspace?: string;
  repository?: Setup["repository"];
}

/** A text stands for a user's message. */
export type Item = string | Draft;

export const reply = (text: string, aside?: string): Draft => ({
  type: "message",
  message: { role: "assistant", content: [{ type: "text", text }] },
  aside,
});

export const toolCall = (name: string, args: object): Draft => ({
  type: "message",
  message: {
    role: "assistant",
    content: [{ type: "tool_call", id: "call_0", name, arguments: { ...args } }],
  },
});

export const toolResult = (name: string, text: string, blob?: string): Draft => ({
  type: "message",
  message: {
    role: "tool_result",
    call_id: "call_0",
    name,
    content: [{ type: "text", text }],
    blob,
  },
});

export const recordPath = (home: string, id: string) => join(home, "sessions", id, "session.jsonl");

function lines(items: Item[], firstSeq: number, at: string) {
  return items
    .map((item) =>
      typeof item === "string" ? { type: "message", message: userMessage(item) } : item,
    )
    .map((draft, index) => `${JSON.stringify({ seq: firstSeq + index, at, ...draft })}\n`)
    .join("");
}

/** The header is entry 1 and the setup entry 2, or in a fork the two after the fork point. */
export function writeRecord(home: string, id: string, items: Item[], options: RecordOptions = {}) {
  const { at = "2025-01-01T12:00:00.000Z", workspace = "/project", repository, ...more } = options;
  const model = { provider: "fake", name: "tiny", api: "openai-chat", parameters: {} };
  const setup: Setup = { workspace, repository, model, permissions: "ask", system: "", tools: [] };
  const start: Draft[] = [
    { type: "header", format: FORMAT, id, uuid: `uuid-${id}`, source: "user", ...more },
    { type: "setup", format: FORMAT, setup },
  ];
  const firstSeq = more.parent?.relation === "fork" ? more.parent.seq + 1 : 1;
  const path = recordPath(home, id);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines([...start, ...items], firstSeq, at));
}

export function appendRecord(
  home: string,
  id: string,
  items: Item[],
  at = "2025-06-01T12:00:00.000Z",
) {
  const path = recordPath(home, id);
  const last = JSON.parse(readFileSync(path, "utf8").trimEnd().split("\n").at(-1) ?? "");
  appendFileSync(path, lines(items, last.seq + 1, at));
}

export function writeBlob(home: string, id: string, name: string, text: string) {
  const folder = join(home, "sessions", id, "tool-results");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), text);
}

/** The header fields of a child. */
export function childOf(
  parent: string,
  seq: number,
  root = parent,
  relation: "fork" | "agent" = "fork",
) {
  return {
    source: relation === "agent" ? ("tool" as const) : ("user" as const),
    parent: { id: parent, uuid: `uuid-${parent}`, seq, relation },
    root: { id: root, uuid: `uuid-${root}` },
  };
}
