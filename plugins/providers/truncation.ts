// Some servers cut a long conversation to fit and say nothing, such as Ollama behind its `/v1`.
// The one sign is a prompt that shrinks while the conversation only grows.
import { definePlugin, type Session } from "../../core/index.ts";

export default definePlugin({
  name: "truncation",
  setup(host) {
    /** The last prompt's size, while nothing has happened since that could make the next smaller. */
    const sizes = new WeakMap<Session, number>();
    const told = new WeakSet<Session>();
    host.on("entry", ({ session, entry, local }) => {
      // A server may rightly drop earlier reasoning once the user has spoken again.
      const spoke = entry.type === "message" && entry.message.role === "user";
      if (spoke || entry.type === "edit" || entry.type === "setup") sizes.delete(session);
      if (!local || entry.type !== "message" || entry.aside !== undefined) return;
      if (entry.message.role !== "assistant" || !entry.message.usage) return;
      const { usage, origin } = entry.message;
      const before = sizes.get(session) ?? 0;
      sizes.set(session, usage.input_tokens);
      if (usage.input_tokens >= before || told.has(session)) return;
      told.add(session);
      const what = `The conversation grew, but ${origin?.provider} counted ${usage.input_tokens} tokens after ${before}, so it may be dropping the oldest messages`;
      const advice = `set context_window in [providers.${origin?.provider}] to its real window, or for Ollama use api = "ollama"`;
      host.emit("notice", { session, level: "warning", text: `${what}: ${advice}.` });
    });
  },
});
