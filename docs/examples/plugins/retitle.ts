// A command that calls the model, asks the user, and changes the session's state.
// It is `/retitle` in a session, and `skein retitle ID` in the shell.
import { definePlugin, textOf, userMessage } from "skein/plugin";

export default definePlugin({
  name: "retitle",
  setup(host) {
    host.register("command", {
      name: "retitle",
      summary: "Have the model name this session",
      needsSession: true,
      async run({ session, user, signal }) {
        // Recorded like any request, but neither it nor the reply joins the conversation.
        const reply = await session.complete({
          purpose: "title",
          append: [userMessage("Name this conversation in at most six words. Say nothing else.")],
          signal,
        });
        const title = textOf(reply).trim();
        if (!title || (user && !(await user.confirm(`Call it "${title}"?`, signal)))) {
          return "The title stays.";
        }
        await session.append({ type: "state", key: "title", value: title });
        return { text: `Now called "${title}".`, data: { title } };
      },
    });
  },
});
