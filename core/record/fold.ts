// The one way in which state changes. Live sessions, resumes and rebuilds all come through here.
import type { ContextItem, Edit, Entry, Setup, State } from "./entries.ts";
import { addUsage, type Json, type Message, NO_USAGE, textOf, usageOf } from "./messages.ts";

/** State while it is folded. Changed in place, so that a long record folds in linear time. */
export type LiveState = { -readonly [K in keyof State]: State[K] } & { context: ContextItem[] };

const TITLE_LENGTH = 80;

export function emptyState(): LiveState {
  return { context: [], values: {}, usage: NO_USAGE };
}

export function fold(state: LiveState, entry: Entry): LiveState {
  switch (entry.type) {
    case "setup":
      if (state.setup && promptOf(state.setup) !== promptOf(entry.setup)) {
        state.context = state.context.map(withoutOpaque);
      }
      if (state.setup?.model?.name !== entry.setup.model?.name) state.measured = undefined;
      state.setup = entry.setup;
      state.setup_in_doubt = undefined;
      return state;
    case "message":
      state.usage = addUsage(state.usage, usageOf(entry.message));
      if (entry.aside === undefined) addMessage(state, String(entry.seq), entry.message);
      return state;
    case "edit": {
      const context = applyEdit(state.context, entry, entry.seq);
      if (state.context.some((item, at) => item !== context[at])) state.measured = undefined;
      state.context = context;
      state.values = withValues(state.values, entry.state ?? {});
      return state;
    }
    case "state":
      state.values = withValues(state.values, { [entry.key]: entry.value });
      return state;
    case "snapshot":
      return { ...entry.state, context: [...entry.state.context] };
    case "header":
    case "request":
    case "fact":
      return state;
  }
}

function addMessage(state: LiveState, id: string, message: Message): void {
  state.context.push({ id, message });
  if (message.role === "assistant" && message.usage) {
    state.measured = { id, tokens: message.usage.input_tokens + message.usage.output_tokens };
  }
  if (message.role === "user" && !message.source && state.values.title === undefined) {
    state.values = withValues(state.values, { title: titleFrom(textOf(message)) || null });
  }
}

/** The default title: the start of a prompt, on one line. */
export function titleFrom(prompt: string): string {
  const start = prompt.trimStart().slice(0, TITLE_LENGTH * 8);
  const chars = [...start.replace(/\s+/g, " ").trim()];
  return chars.length > TITLE_LENGTH
    ? `${chars.slice(0, TITLE_LENGTH - 1).join("")}…`
    : chars.join("");
}

/** The context after an edit. `seq` numbers the new messages. */
export function applyEdit(before: readonly ContextItem[], edit: Edit, seq: number): ContextItem[] {
  const position = new Map(before.map((item, at) => [item.id, at]));
  const removed = new Set(edit.changes.flatMap((change) => change.remove ?? []));
  // What lands after each position; `before.length` stands for the end.
  const inserts = new Map<number, ContextItem[]>();
  let count = 0;
  for (const { remove = [], after, insert = [] } of edit.changes) {
    const items = insert.map(({ id, message }) => ({ id: id ?? `${seq}.${count++}`, message }));
    const anchors = after === undefined ? remove : [after];
    const anchor = anchors.find((id) => position.has(id));
    const at = anchors.length === 0 ? before.length : anchor && position.get(anchor);
    if (typeof at === "number") inserts.set(at, [...(inserts.get(at) ?? []), ...items]);
  }
  const context = before
    .flatMap((item, at) => [...(removed.has(item.id) ? [] : [item]), ...(inserts.get(at) ?? [])])
    .concat(inserts.get(before.length) ?? []);
  const intact = edit.drop_reasoning ? 0 : context.findIndex((item, at) => item !== before[at]);
  return context.map((item, at) => (intact < 0 || at < intact ? item : withoutOpaque(item)));
}

function promptOf(setup: Setup): string {
  return JSON.stringify([setup.system, setup.tools]);
}

function withoutOpaque(item: ContextItem): ContextItem {
  const { id, message } = item;
  if (message.role !== "assistant" || !message.content.some((block) => "opaque" in block)) {
    return item;
  }
  const content = message.content.map(({ opaque: _, ...block }) => block);
  return { id, message: { ...message, content } };
}

function withValues(values: State["values"], changed: Record<string, Json>): State["values"] {
  const merged = Object.entries({ ...values, ...changed });
  return Object.fromEntries(merged.filter(([, value]) => value !== null));
}
