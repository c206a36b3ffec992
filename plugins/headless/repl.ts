// `--headless` with no prompt: one turn or slash command per line of stdin.
import { definePlugin } from "../../core/index.ts";

export default definePlugin({
  name: "repl",
  setup(host) {
    host.register("surface", {
      name: "repl",
      accepts: (flags, text) => flags.headless === true && (flags.prompt ?? text) === undefined,
      run: async () => (await import("./repl-loop.ts")).runRepl(host),
    });
  },
});
