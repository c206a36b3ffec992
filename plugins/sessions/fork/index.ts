import { definePlugin } from "../../../core/index.ts";

export default definePlugin({
  name: "fork",
  setup(host) {
    host.register("command", {
      name: "session fork",
      slash: "fork",
      summary: "Branch off a new session, and leave this one as it is",
      needsSession: true,
      options: { at: { value: "SEQ", help: "Branch just after this entry, not at the end" } },
      examples: ["skein session fork 3f2a", "skein session fork 3f2a --at 41 --json"],
      run: async (call) => (await import("./fork.ts")).fork(host, call),
    });
  },
});
