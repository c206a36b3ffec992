// skein with no screen: one turn for `-p` and for pipes.
import { definePlugin } from "../../core/index.ts";
import { runOnce } from "./once.ts";

export default definePlugin({
  name: "headless",
  setup(host) {
    host.register("surface", {
      name: "headless",
      accepts: (flags, text) => flags.prompt !== undefined || text !== undefined || !flags.headless,
      run: (text) => runOnce(host, host.use("invocation").flags.prompt ?? text),
    });
  },
});
