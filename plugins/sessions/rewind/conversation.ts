// The edit that puts the context, and the state that goes with it, back to an earlier point.
import { type Edit, type Session, type Store, textOf } from "../../../core/index.ts";
import { stateAt, withPairsMended } from "../history.ts";
import type { Point } from "./points.ts";
import unanswered from "./unanswered.md" with { type: "text" };

/** The title and the approvals are the user's, not the conversation's, so they stay. */
const RESTORED_KEYS = ["notes", "checkpoint", "tasks"];

export interface ConversationPlan {
  edit: Edit;
  removed: number;
  restored: number;
  /** The prompt at that point, whole. */
  draft?: string;
}

export async function planConversation(
  store: Store,
  session: Session,
  { seq, kind, copiedBy }: Point,
): Promise<ConversationPlan> {
  // Adding a prompt changes nothing else, so the state with it, cut there, is the state before it.
  const then = await stateAt(store, session.id, kind === "prompt" ? (copiedBy ?? seq) : seq - 1);
  const cut = then.context.findIndex(({ id }) => id === String(seq));
  const prompt = then.context[cut]?.message;
  const wanted = await withPairsMended(
    prompt ? then.context.slice(0, cut) : then.context,
    unanswered.trim(),
  );
  const { context } = session.state;
  const differs = context.findIndex(({ id }, at) => id !== wanted[at]?.id);
  const shared = differs < 0 ? context.length : differs;
  const remove = context.slice(shared).map(({ id }) => id);
  const insert = wanted.slice(shared);
  const state = Object.fromEntries(RESTORED_KEYS.map((key) => [key, then.values[key] ?? null]));
  return {
    edit: { reason: "rewind", changes: [{ remove, insert }], state },
    removed: remove.length,
    restored: insert.length,
    draft: prompt && textOf(prompt),
  };
}
