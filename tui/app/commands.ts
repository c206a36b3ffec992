// Slash commands and `!commands`: running one, and what it leaves in the transcript.
import type { Host } from "../../core/index.ts";
import type { CommandContext, Outcome } from "../../plugins/contracts/index.ts";
import { showOutcome } from "../../plugins/render/outcome.ts";
import { inert } from "../../plugins/render/text.ts";
import type { Item } from "../model/items.ts";

/** Names this window to another that finds its session busy. */
export const SURFACE = "a terminal window";

/** How much of a command's stream the transcript takes. */
const STREAM_CHARACTERS = 200_000;

/** The session picker. Resolves to an id, or to nothing when the user gives up. */
export type PickSession = (all: boolean, signal?: AbortSignal) => Promise<string | undefined>;

export function isCommand(host: Host, line: string): boolean {
  return host.use("commands").isSlash(line) || /^!\s*\S/.test(line);
}

export async function outcomeOf(
  host: Host,
  line: string,
  context: CommandContext,
  pick: PickSession,
): Promise<Outcome> {
  const commands = host.use("commands");
  if (line.startsWith("!")) return commands.run("shell", { text: line.slice(1).trim() }, context);
  const picking = /^\s*\/resume(\s+all)?$/i.exec(line);
  if (!picking || !host.find("catalog")) return commands.runLine(line, context);
  const id = await pick(picking[1] !== undefined, context.signal);
  return id ? commands.run("resume", { args: [id] }, context) : {};
}

/** `undefined` when the command has nothing to show. */
export async function itemOf(
  line: string,
  outcome: Outcome,
  signal: AbortSignal,
): Promise<Item | undefined> {
  let streamed = "";
  for await (const piece of outcome.stream ?? []) {
    streamed += piece;
    if (streamed.length <= STREAM_CHARACTERS && !signal.aborted) continue;
    streamed = `${streamed.slice(0, STREAM_CHARACTERS)}\n… Run it from the shell for the rest.`;
    break;
  }
  if (!outcome.view && !outcome.text && !streamed) return undefined;
  return { kind: "view", line, view: (look) => showOutcome(outcome, look) + inert(streamed) };
}
