// The system prompt's own text, and where the model is working.
import { definePlugin } from "../../../core/index.ts";
import prompt from "./prompt.md" with { type: "text" };

export default definePlugin({
  name: "prompt",
  setup(host) {
    host.register("section", { name: "prompt", order: 10, text: () => prompt });
    // Nothing here changes as the session goes on: no clock, branch or permission mode.
    host.register("section", {
      name: "environment",
      order: 80,
      text: ({ session, setup }) =>
        [
          `Workspace: ${setup.workspace} (relative paths start here)`,
          `Platform: ${process.platform}`,
          `Session started: ${session.header.at.slice(0, 10)}`,
        ].join("\n"),
    });
  },
});
