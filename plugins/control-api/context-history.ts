// How large a session's context was over its life.
import type * as z from "zod/mini";
import { entryOn, type Store } from "../../core/index.ts";
import { COMPACTIONS } from "../render/parts.ts";
import type { ContextHistory } from "./schemas.ts";

type History = z.infer<typeof ContextHistory>;

/** Tool results and snapshots are most of a record's bytes, and their first few say what they are. */
const BULK =
  /^\{"seq":\d+,"at":"[^"]*","type":"(?:snapshot"|message","message":\{"role":"tool_result")/;
const HEAD_BYTES = 128;

export async function contextHistory(store: Store, id: string): Promise<History> {
  const history: History = { points: [], edits: [] };
  const decoder = new TextDecoder();
  for await (const line of store.read(id)) {
    if (BULK.test(decoder.decode(line.bytes.subarray(0, HEAD_BYTES)))) continue;
    const entry = entryOn(line);
    if (entry?.type === "edit") {
      const { seq, reason } = entry;
      history.edits.push({ seq, reason, compaction: COMPACTIONS.has(reason) });
    } else if (entry?.type === "message" && entry.aside === undefined) {
      const usage = entry.message.role === "assistant" ? entry.message.usage : undefined;
      if (usage)
        history.points.push({ seq: entry.seq, tokens: usage.input_tokens + usage.output_tokens });
    }
  }
  return history;
}
