import { definePlugin } from "../../../core/index.ts";

export default definePlugin({
  name: "rewind",
  setup(host) {
    host.register("command", {
      name: "session rewind",
      slash: "rewind",
      access: "write",
      usage: "[SEQ|last] [conversation|files|both]",
      summary: "Go back to before an earlier prompt",
      needsSession: true,
      options: {
        preview: { help: "Show what would change, and change nothing" },
        yes: { short: "y", help: "Do not ask first" },
      },
      examples: [
        "skein session rewind 3f2a",
        "skein session rewind 3f2a last --preview",
        "skein session rewind 3f2a 41 files",
      ],
      run: async (call) => (await import("./command.ts")).rewind(host, call),
    });
  },
});
