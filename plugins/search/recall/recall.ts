// The `recall` tool. It needs no index, so it works whenever the session itself does.
import {
  type Host,
  SkeinError,
  seqOf,
  type ToolContext,
  type ToolOutput,
} from "../../../core/index.ts";
import { checkQuery } from "../text/clues.ts";
import { around } from "./around.ts";
import { byQuery } from "./by-query.ts";
import frame from "./frame.md" with { type: "text" };
import { type History, historyOf } from "./history.ts";
import { outline } from "./outline.ts";

export interface RecallArguments {
  query?: string;
  around?: number;
  offset?: number;
  session_id?: string;
}

/** Kept back from the inline limit for the frame, so that an answer is never spilled in its turn. */
const FRAME_CHARACTERS = 600;
const LEAST_ROOM = 600;
const OUTLINE_CHARACTERS = 12_000;

export async function recall(
  host: Host,
  args: RecallArguments,
  { session, signal, inlineLimit }: ToolContext,
): Promise<ToolOutput> {
  const query = args.query?.trim() ?? "";
  checkQuery(query);
  const named = args.session_id?.trim();
  if (!named && !session.saved) {
    const advice = "Pass the session_id of a session_search result.";
    throw new SkeinError("usage", `There is no current session to recall from. ${advice}`);
  }
  const id = named ? await host.sessions.resolve(named) : session.id;
  const store = host.use("store");
  const history = await historyOf(store, id, signal);
  const room = Math.max(LEAST_ROOM, inlineLimit - FRAME_CHARACTERS);
  // Some models fill in every argument, and no entry has the number 0.
  const seq = args.around || undefined;

  if (query !== "") {
    const context = id === session.id ? session.state.context : [];
    const inContext = new Set(context.map((item) => seqOf(item.id)));
    return {
      text: framed(history, await byQuery(store, history, { query, seq, inContext, room })),
    };
  }
  if (seq === undefined) {
    return { text: framed(history, await outline(history, Math.min(room, OUTLINE_CHARACTERS))) };
  }
  const offset = Math.max(0, args.offset ?? 0);
  const { text, images } = await around(store, history, { seq, offset, room });
  return { text: framed(history, text), images };
}

function framed({ id, deleted }: History, text: string): string {
  const gap = `It is a fork of session ${deleted}, which was deleted: of that, only what the fork copied remains.`;
  return [
    frame.trim().replace("{id}", id),
    ...(deleted ? [gap] : []),
    "<recalled>",
    // Nothing inside may seem to end the frame.
    text.replace(/<(?=\/recalled>)/gi, "‹"),
    "</recalled>",
  ].join("\n");
}
