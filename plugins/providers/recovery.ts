// A history is replayed whole, so one refused item would fail every later request. This takes it
// out of the context by an edit. The record keeps the original.
import {
  type Change,
  type ContextItem,
  definePlugin,
  type Edit,
  type FailureKind,
  type InputBlock,
  type State,
} from "../../core/index.ts";

const NO_IMAGE: InputBlock = {
  type: "text",
  text: "[An image was here. The provider refused it, so it is left out.]",
};

const MENDS: Partial<Record<FailureKind, { plan(state: State): Edit | undefined; text: string }>> =
  {
    reasoning: {
      plan: dropReasoning,
      text: "The provider refused the model's earlier reasoning. Trying again without it.",
    },
    attachment: {
      plan: replaceImages,
      text: "The provider refused a request with an image. Trying again with a note in its place.",
    },
  };

export default definePlugin({
  name: "recovery",
  setup(host) {
    host.transform("request.failed", async (mended, { session, error }) => {
      const mend = MENDS[error.kind];
      if (mended || !mend) return mended;
      const entries = await session.append((state) => {
        const edit = mend.plan(state);
        return edit ? { type: "edit", ...edit } : [];
      });
      if (entries.length > 0) host.emit("notice", { session, level: "warning", text: mend.text });
      return entries.length > 0;
    });
  },
});

function dropReasoning({ context }: State): Edit | undefined {
  const held = context.some(({ message }) => message.content.some((block) => "opaque" in block));
  return held ? { reason: "reasoning", changes: [], drop_reasoning: true } : undefined;
}

/** The images that this model has not yet accepted are the suspects. Failing that, all are. */
function replaceImages({ context, setup }: State): Edit | undefined {
  const answered = context.findLastIndex(
    ({ message }) =>
      message.role === "assistant" &&
      message.origin?.provider === setup?.model?.provider &&
      message.origin?.model === setup?.model?.name,
  );
  const recent = context.slice(answered + 1).flatMap(withoutImages);
  const changes = recent.length > 0 ? recent : context.flatMap(withoutImages);
  return changes.length > 0 ? { reason: "attachment", changes } : undefined;
}

function withoutImages({ id, message }: ContextItem): Change[] {
  if (message.role === "assistant" || message.content.every(({ type }) => type === "text"))
    return [];
  const content = message.content.map((block) => (block.type === "image" ? NO_IMAGE : block));
  return [{ remove: [id], insert: [{ id, message: { ...message, content } }] }];
}
