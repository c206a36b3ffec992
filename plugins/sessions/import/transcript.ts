// The entries that a conversation becomes, and the live context that they leave.
import {
  applyEdit,
  type ContextItem,
  type Draft,
  type Edit,
  type Message,
  type Secrets,
  userMessage,
} from "../../../core/index.ts";
import type { CompactionStep } from "../../contracts/index.ts";
import { admit } from "./admit.ts";
import { type Joined, Joiner } from "./joiner.ts";
import { blockKeys } from "./outline.ts";
import summaryFrame from "./summary.md" with { type: "text" };
import type { Conversation } from "./survey.ts";
import { isoTime } from "./times.ts";
import trimmed from "./trimmed.md" with { type: "text" };

/** In characters. No model holds more, so no source's own context is cut; what is kept is a quarter. */
const MAX_CONTEXT = 4_000_000;
/** An image costs a model little for its size, but still has to fit in memory. */
const IMAGE_DISCOUNT = 8;
const MESSAGE_OVERHEAD = 100;

export interface Written {
  draft: Extract<Draft, { type: "message" | "edit" }>;
  at: string;
  from: Joined;
}

/** Its ids hold in a record that numbers its drafts on from `seq`, with nothing in between. */
export class Transcript {
  context: ContextItem[] = [];
  #size = 0;
  /** The source's step that each message in the context began at. */
  #steps = new Map<string, number>();

  constructor(
    private readonly conversation: Conversation,
    private readonly secrets: Secrets,
    private seq: number,
    /** The time of the latest step that had one. */
    public at: string,
  ) {}

  async *entries(): AsyncGenerator<Written> {
    const { outline, steps } = this.conversation;
    const joiner = new Joiner(outline.liveSteps());
    for await (const row of steps()) {
      for (const step of row) {
        const done = joiner.take(step);
        if (done) for (const written of this.#write(done)) yield written;
      }
    }
    // A source with no times of its own messages may still know when the last one came.
    const last = joiner.end();
    if (last) yield* this.#write({ ...last, at: last.at ?? outline.facts.updated_at });
  }

  *#write(from: Joined): Generator<Written> {
    this.at = isoTime(from.at) ?? this.at;
    if (!("message" in from)) {
      yield this.#edit(this.#compaction(from), from);
      return;
    }
    if (from.message.content.length === 0 && from.message.role !== "tool_result") return;
    const { message } = admit(from.message, this.secrets);
    const id = String(++this.seq);
    if (from.aside === undefined) {
      this.context.push({ id, message });
      this.#steps.set(id, from.first);
      this.#size += sizeOf(message);
    }
    yield { draft: { type: "message", message, aside: from.aside }, at: this.at, from };
    const trim = this.#size > MAX_CONTEXT ? this.#trim() : undefined;
    if (trim) yield this.#edit(trim, from);
  }

  #edit(edit: Edit, from: Joined): Written {
    this.context = applyEdit(this.context, edit, ++this.seq);
    this.#steps = new Map(this.context.map(({ id }) => [id, this.#steps.get(id) ?? from.first]));
    this.#size = this.context.reduce((sum, { message }) => sum + sizeOf(message), 0);
    return { draft: { type: "edit", ...edit }, at: this.at, from };
  }

  #compaction({ summary, keep, first }: CompactionStep & Joined): Edit {
    const text = summaryFrame
      .trim()
      .replace("{summary}", () => summary || "(No summary could be read.)");
    const note = { message: this.secrets.clean(userMessage(text, "compaction")) };
    if (keep && "messages" in keep) {
      const known = Map.groupBy(this.context, ({ message }) => blockKeys(message).join("\n"));
      const copies = keep.messages.map((given) => {
        const message = this.secrets.clean(given);
        return known.get(blockKeys(message).join("\n"))?.shift() ?? { message };
      });
      return replacing(this.context, [note, ...copies]);
    }
    const { outline } = this.conversation;
    const from = keep && ("last" in keep ? first - keep.last : outline.stepFrom(keep.from));
    const older = this.context.filter(({ id }) => (this.#steps.get(id) ?? 0) < (from ?? Infinity));
    if (older.length > 0 || this.context.length === 0) return replacing(older, [note]);
    return replacing(this.context, [note, ...this.context]);
  }

  /** Keeps the opening prompt or summary, and the recent tail from a whole batch on. */
  #trim(): Edit | undefined {
    const { context } = this;
    let cut = context.length - 1;
    for (let size = 0; cut > 0; cut--) {
      size += sizeOf((context[cut] as ContextItem).message);
      if (size > MAX_CONTEXT / 4) break;
    }
    const opens = ({ message }: ContextItem): boolean => message.role !== "tool_result";
    const next = context.findIndex((item, at) => at > cut && opens(item));
    // Only a batch too large for any model is cut in the middle.
    if (next < 0 && this.#size < 2 * MAX_CONTEXT) return undefined;
    const opening = context[0]?.message;
    const head = opening?.role === "user" && sizeOf(opening) < MAX_CONTEXT / 40 ? 1 : 0;
    const older = context.slice(head, next < 0 ? undefined : next);
    return replacing(older, [{ message: userMessage(trimmed.trim(), "compaction") }]);
  }
}

function replacing(older: readonly ContextItem[], insert: { message: Message }[]): Edit {
  return { reason: "summary", changes: [{ remove: older.map(({ id }) => id), insert }] };
}

function sizeOf(message: Message): number {
  const keys = blockKeys(message);
  return message.content.reduce(
    (sum, { type }, at) => sum + (keys[at]?.length ?? 0) / (type === "image" ? IMAGE_DISCOUNT : 1),
    MESSAGE_OVERHEAD,
  );
}
