// A history is replayed whole, so one refused item would fail every later request. This takes it
// out of the context by an edit. The record keeps the original.
import {
  type ContextItem,
  definePlugin,
  type Edit,
  type InputBlock,
  type Session,
  type State,
} from "../../core/index.ts";

const NO_IMAGE: InputBlock = {
  type: "text",
  text: "[An image was here. The provider refused it, so it is left out.]",
};

export default definePlugin({
  name: "recovery",
  setup(host) {
    /** The messages that lost their images in this step, as they were. */
    const suspects = new WeakMap<Session, ContextItem[]>();
    host.on("step.start", ({ session }) => void suspects.delete(session));

    async function mend(
      session: Session,
      plan: (state: State) => Edit | undefined,
      text: string,
    ): Promise<boolean> {
      const entries = await session.append((state) => {
        const edit = plan(state);
        return edit ? { type: "edit", ...edit } : [];
      });
      if (entries.length > 0) host.emit("notice", { session, level: "warning", text });
      return entries.length > 0;
    }

    host.transform("request.failed", async (mended, { session, error }) => {
      if (mended) return mended;
      if (error.kind === "reasoning") {
        const text = "The provider refused the model's earlier reasoning. Trying again without it.";
        return mend(session, dropReasoning, text);
      }
      if (error.kind === "attachment") {
        const items = suspectsIn(session.state);
        suspects.set(session, items);
        const text = `${error.message} Trying again with a note in place of the image.`;
        return mend(session, () => replacing(items.map(withoutImages)), text);
      }
      if (error.kind === "fatal") {
        const text = "The request failed without the image too, so the image is put back.";
        await mend(session, () => replacing(suspects.get(session) ?? []), text);
      }
      return false;
    });
  },
});

function dropReasoning({ context }: State): Edit | undefined {
  const held = context.some(({ message }) => message.content.some((block) => "opaque" in block));
  return held ? { reason: "reasoning", changes: [], drop_reasoning: true } : undefined;
}

/** The images that this model has not yet accepted are the suspects. Failing that, all are. */
function suspectsIn({ context, setup }: State): ContextItem[] {
  const answered = context.findLastIndex(
    ({ message }) =>
      message.role === "assistant" &&
      message.origin?.provider === setup?.model?.provider &&
      message.origin?.model === setup?.model?.name,
  );
  const recent = context.slice(answered + 1).filter(holdsImages);
  return recent.length > 0 ? recent : context.filter(holdsImages);
}

function holdsImages({ message }: ContextItem): boolean {
  return message.content.some(({ type }) => type === "image");
}

function withoutImages({ id, message }: ContextItem): ContextItem {
  if (message.role === "assistant") return { id, message };
  const content = message.content.map((block) => (block.type === "image" ? NO_IMAGE : block));
  return { id, message: { ...message, content } };
}

/** Puts each item in the place of the one with its id. */
function replacing(items: readonly ContextItem[]): Edit | undefined {
  const changes = items.map((item) => ({ remove: [item.id], insert: [item] }));
  return changes.length > 0 ? { reason: "attachment", changes } : undefined;
}
