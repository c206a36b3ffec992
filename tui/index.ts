// skein on a terminal. Nothing but this file is loaded until the surface runs.
import * as v from "valibot";
import { definePlugin } from "../core/index.ts";

export default definePlugin({
  name: "tui",
  settings: v.strictObject({ mouse: v.optional(v.boolean()) }),
  setup(host, settings) {
    host.register("surface", {
      name: "tui",
      accepts: ({ prompt, headless, json }) =>
        prompt === undefined && !headless && !json && host.use("terminal").interactive,
      run: async (text) => (await import("./run.ts")).run(host, text, settings?.mouse ?? true),
    });
    host.register("command", {
      name: "copy",
      shell: false,
      usage: "[code]",
      summary: "Copy the last reply, or its last block of code",
      needsSession: true,
      run: async (call) => (await import("./copy.ts")).copyReply(host, call),
    });
  },
});
