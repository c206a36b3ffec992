// How much of a prompt things take up, in bytes of UTF-8. Bytes follow tokens across scripts more
// closely than characters do, and one measured rate then turns them into tokens.
import { type ContextItem, type Message, type Setup, seqOf } from "../../core/index.ts";

/** What providers put around each message and each call. */
const FRAME_BYTES = 16;
/** Providers scale an image down to about 1,500 tokens, whatever its file's size. */
const IMAGE_BYTES = 6_000;

/** The most of the room that the message which stands for the older range may take. */
export const REPLACEMENT_SHARE = 0.3;

/** Messages and setups are frozen, so each is weighed once. */
const weighed = new WeakMap<Message | Setup, number>();

export function textBytes(text: string): number {
  return Buffer.byteLength(text);
}

export function messageBytes(message: Message): number {
  return once(message, weighMessage);
}

export function contextBytes(items: readonly ContextItem[]): number {
  return items.reduce((total, { message }) => total + messageBytes(message), 0);
}

/** The system prompt and the tools: the part of a request that no compaction can shrink. */
export function setupBytes(setup: Setup): number {
  return once(setup, ({ system, tools }) => textBytes(system) + textBytes(JSON.stringify(tools)));
}

/** Whether an earlier summary left this message. */
export function isReplacement({ message }: ContextItem): boolean {
  return message.role === "user" && message.source === "compaction";
}

/** How many replies the model has given since the last summary, if there was one. */
export function stepsSinceSummary(context: readonly ContextItem[]): number {
  return stepsSince(context.filter(isReplacement), context);
}

/** How many replies were recorded after the latest of these messages, if there is one. */
export function stepsSince(marks: readonly ContextItem[], context: readonly ContextItem[]): number {
  if (marks.length === 0) return Infinity;
  const latest = marks.reduce((seq, { id }) => Math.max(seq, seqOf(id)), 0);
  const since = context.filter(({ id }) => seqOf(id) > latest);
  return since.filter(({ message }) => message.role === "assistant").length;
}

export function sum(amounts: readonly number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

function weighMessage({ content }: Message): number {
  let bytes = FRAME_BYTES;
  for (const block of content) bytes += blockBytes(block);
  return bytes;
}

function blockBytes(block: Message["content"][number]): number {
  switch (block.type) {
    case "text":
    case "reasoning":
      return textBytes(block.text);
    case "image":
      return IMAGE_BYTES;
    case "tool_call":
      return FRAME_BYTES + textBytes(block.id + block.name + JSON.stringify(block.arguments));
  }
}

function once<T extends Message | Setup>(key: T, weigh: (key: T) => number): number {
  const bytes = weighed.get(key) ?? weigh(key);
  weighed.set(key, bytes);
  return bytes;
}
