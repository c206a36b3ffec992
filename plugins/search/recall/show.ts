// Originals, written out for the model.
import type { Message, Store } from "../../../core/index.ts";
import { portion } from "../../render/text.ts";
import { blobsOf, blobText } from "../originals.ts";
import type { Remembered } from "./history.ts";

/** `#41 tool_result bash, 2026-03-09T14:05Z` */
export function labelOf({ seq, message, at, aside, derived }: Remembered): string {
  const who =
    message.role === "tool_result"
      ? `tool_result ${message.name}${message.is_error ? " (failed)" : ""}`
      : message.role === "user" && message.source
        ? `user (written by ${message.source})`
        : message.role;
  const remark = aside ? ` (aside: ${aside})` : derived ? " (restates other entries)" : "";
  return `#${seq} ${who}${remark}, ${at.replace(/:\d\d\.\d+Z$/, "Z")}`;
}

/** Every block, with each argument of a call as it was written and not escaped. */
export function fullText(message: Message): string {
  const blocks = message.content.map((block) => {
    switch (block.type) {
      case "text":
        return block.text;
      case "reasoning":
        return block.text && `[reasoning]\n${block.text}\n[end of reasoning]`;
      case "image":
        return `[image, ${block.media_type}]`;
      default: {
        const args = Object.entries(block.arguments).map(
          ([name, value]) =>
            `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
        );
        return [`[call to ${block.name}]`, ...(block.malformed ? [block.malformed] : args)].join(
          "\n",
        );
      }
    }
  });
  return blocks.filter(Boolean).join("\n");
}

/** The same, with what was spilled to blobs. Offsets count characters of this. */
export async function* wholeText(store: Store, original: Remembered): AsyncGenerator<string> {
  const { holder, message } = original;
  // A tool's blob is all of its output, where a prompt may have more around the part that spilled.
  let replaced = false;
  if (message.role !== "tool_result") yield fullText(message);
  for (const blob of blobsOf(message)) {
    if (message.role !== "tool_result") yield `\n\n[blob:${blob}]\n`;
    for await (const text of blobText(store, holder, blob)) {
      replaced = true;
      yield text;
    }
  }
  if (message.role === "tool_result" && !replaced) yield fullText(message);
}

export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  // A copy: a slice would keep all of a long text in memory.
  return `${Buffer.from(portion(text, length))}…`;
}
