// Finding sessions and moving between them: list, show, resume and new.
import { definePlugin } from "../../../core/index.ts";

export default definePlugin({
  name: "browse",
  setup(host) {
    host.register("command", {
      name: "session list",
      summary: "List this workspace's sessions, newest first",
      options: {
        all: { short: "a", help: "Those of every workspace" },
        limit: { value: "N", help: "At most N. A terminal shows 30 unless told" },
      },
      examples: ["skein session list --all", "skein session list --json | jq -r '.sessions[0].id'"],
      run: async (call) => (await import("./list.ts")).list(host, call),
    });
    host.register("command", {
      name: "session show",
      access: "read",
      slash: "session",
      summary: "Show a session's model, folder, tokens and cost",
      needsSession: true,
      examples: ["skein session show 3f2a"],
      run: async (call) => (await import("./show.ts")).show(host, call),
    });
    host.register("command", {
      name: "resume",
      access: "read",
      shell: false,
      usage: "[all|ID]",
      summary: "Go on in another session",
      run: async (call) => (await import("./switch.ts")).switchSession(host, call),
    });
    host.register("command", {
      name: "new",
      access: "read",
      shell: false,
      summary: "Start a new session, with the same folder, model and permissions",
      run: async (call) => (await import("./switch.ts")).newSession(host, call),
    });
  },
});
