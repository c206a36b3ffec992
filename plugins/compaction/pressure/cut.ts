// Where the older range ends and the verbatim tail begins.
import { type ContextItem, callsOf } from "../../../core/index.ts";
import { contextBytes, messageBytes, sum } from "../size.ts";

/** No message is shortened to less than this. */
export const SHORTEST_BYTES = 600;

/**
 * What a tier may replace. The tail is the whole call batches that fit in `tail` bytes, and at
 * least the last one, unless even with its results shortened that would take half the room.
 */
export function olderRange(
  context: readonly ContextItem[],
  { tail, room }: { tail: number; room: number },
): ContextItem[] {
  let cut = context.length;
  let size = 0;
  for (const [at, { message }] of [...context.entries()].reverse()) {
    size += messageBytes(message);
    if (message.role === "tool_result") continue;
    const isLast = cut === context.length;
    const needed = isLast && (message.role === "user" || shortest(context.slice(at)) <= room / 2);
    if (size > tail && !needed) break;
    cut = at;
  }
  const inHand = requestInHand(context, tail / 2);
  return context.slice(0, cut).filter((item) => !inHand.has(item));
}

/** The user's messages since the last finished answer: the latest, and others as far as they fit. */
function requestInHand(context: readonly ContextItem[], limit: number): Set<ContextItem> {
  const answered = context.findLastIndex(
    ({ message }) => message.role === "assistant" && callsOf(message).length === 0,
  );
  const asked = context
    .slice(answered + 1)
    .filter(({ message }) => message.role === "user" && !message.source);
  let size = 0;
  const kept = asked.toReversed().filter((item, at) => {
    size += at === 0 ? 0 : contextBytes([item]);
    return size <= limit;
  });
  return new Set(kept);
}

function shortest(batch: readonly ContextItem[]): number {
  const sizes = batch.map(({ message }) =>
    Math.min(messageBytes(message), message.role === "tool_result" ? SHORTEST_BYTES : Infinity),
  );
  return sum(sizes);
}
