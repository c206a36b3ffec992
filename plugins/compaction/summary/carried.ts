// What the program carries across summaries, because models are known to drop it.
import * as v from "valibot";
import { type ContextItem, callsOf, type Json, seqOf, textOf } from "../../../core/index.ts";
import { oneLine } from "../../render/text.ts";
import { type Exchange, exchangesIn, failed } from "../calls.ts";
import { codeSpansIn, identifiersIn } from "./identifiers.ts";
import { chooseWords, type Said } from "./words.ts";

/** The latest of each are kept, so that the state stays bounded over any number of summaries. */
const KEEP = { changed: 2_000, read: 200, failed: 12, identifiers: 300, wordBytes: 64_000 };
/** A listing holds hundreds of identifiers, and none of them matters. */
const IDENTIFIERS_PER_RESULT = 6;

/** These exit with 1 when nothing matches, and would crowd out the real failures. */
const SEARCH = /^(grep|rg) /;

const schema = v.object({
  said: v.array(v.object({ seq: v.number(), text: v.string() })),
  /** How many of the user's messages are no longer in `said`. */
  dropped: v.number(),
  changed: v.array(v.string()),
  read: v.array(v.string()),
  failed: v.array(v.object({ seq: v.number(), command: v.string(), error: v.string() })),
  identifiers: v.array(v.string()),
});

/** Every list is oldest first. */
export type Carried = v.InferOutput<typeof schema>;

const NOTHING: Carried = {
  said: [],
  dropped: 0,
  changed: [],
  read: [],
  failed: [],
  identifiers: [],
};

/** What was carried so far, brought up to date with the messages that now leave the context. */
export function carry(
  stored: Json | undefined,
  leaving: readonly ContextItem[],
  workspace: string,
): Carried {
  const before = v.parse(v.fallback(schema, NOTHING), stored);
  const exchanges = exchangesIn(leaving);
  const done = exchanges.filter(({ result }) => !failed(result));
  const local = (path: string): string =>
    path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path;
  const changed = lastOf([...before.changed, ...done.flatMap(changedBy).map(local)], KEEP.changed);
  const read = lastOf([...before.read, ...done.flatMap(readBy).map(local)], KEEP.read);
  const files = new Set([...changed, ...read]);
  const identifiers = [...before.identifiers, ...leaving.flatMap(identifiersOf).map(local)];
  const heard = withoutRepeats([...before.said, ...leaving.flatMap(saidIn)]);
  const said = chooseWords(heard, KEEP.wordBytes);
  const edited = new Set(changed);
  return {
    said,
    dropped: before.dropped + heard.length - said.length,
    changed,
    read: read.filter((path) => !edited.has(path)),
    failed: stillFailing(before.failed, exchanges),
    identifiers: lastOf(
      identifiers.filter((name) => !files.has(name)),
      KEEP.identifiers,
    ),
  };
}

function saidIn({ id, message }: ContextItem): Said[] {
  const text = message.role === "user" && !message.source ? textOf(message).trim() : "";
  return text === "" ? [] : [{ seq: seqOf(id), text }];
}

/** "Go on", said twenty times, is kept once. The first request keeps its place. */
function withoutRepeats(all: readonly Said[]): Said[] {
  const ordered = all.toSorted((a, b) => a.seq - b.seq);
  const latest = new Map(ordered.map((said) => [said.text, said]));
  return ordered.filter((said, at) => at === 0 || latest.get(said.text) === said);
}

/** Imported sessions name their tools and arguments as other agents do. */
function changedBy({ call, result }: Exchange): string[] {
  if (/^(write|edit|multiedit)$/i.test(call.name) || result.details?.diff !== undefined) {
    return pathOf({ call, result });
  }
  const text = Object.values(call.arguments).flat().join("\n");
  if (!text.includes("*** Begin Patch")) return [];
  return text.match(/(?<=^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ).+/gm) ?? [];
}

function readBy(exchange: Exchange): string[] {
  return /^read$/i.test(exchange.call.name) ? pathOf(exchange) : [];
}

function pathOf({ call, result }: Pick<Exchange, "call" | "result">): string[] {
  const path = call.arguments.path ?? call.arguments.file_path ?? result.details?.path;
  return typeof path === "string" ? [path] : [];
}

/** A command that later succeeded is no longer a failure. */
function stillFailing(
  before: Carried["failed"],
  exchanges: readonly Exchange[],
): Carried["failed"] {
  const failures = new Map(before.map((failure) => [failure.command, failure]));
  for (const { caller, call, result } of exchanges) {
    const typed = call.arguments.command;
    if (typed === undefined) continue;
    const command = oneLine([typed].flat().join(" "), 200);
    failures.delete(command);
    if (!failed(result) || SEARCH.test(command)) continue;
    const error = oneLine(textOf(result).trimEnd().split("\n").slice(-3).join(" "), 200);
    failures.set(command, { seq: seqOf(caller), command, error });
  }
  return [...failures.values()].slice(-KEEP.failed);
}

function identifiersOf({ message }: ContextItem): string[] {
  const text = textOf(message);
  switch (message.role) {
    case "user":
      return message.source === "compaction" ? [] : identifiersIn(text);
    case "assistant": {
      const commands = callsOf(message).map(({ arguments: given }) => String(given.command ?? ""));
      return [...commands.flatMap(identifiersIn), ...codeSpansIn(text), ...identifiersIn(text)];
    }
    case "tool_result":
      return lastOf(identifiersIn(text), IDENTIFIERS_PER_RESULT);
  }
}

/** The last distinct items, each where it last appeared. */
function lastOf(items: readonly string[], count: number): string[] {
  return [...new Set(items.toReversed())].slice(0, count).reverse();
}
