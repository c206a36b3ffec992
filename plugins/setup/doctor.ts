// `skein doctor`: runs every plugin's checks, with those of the config and the store.
import { definePlugin } from "../../core/index.ts";

export default definePlugin({
  name: "doctor",
  setup(host) {
    host.register("command", {
      name: "doctor",
      summary: "Check the config, keys, store, index and plugins",
      examples: ["skein doctor", "skein doctor --json"],
      run: async ({ signal }) => (await import("./examine.ts")).examine(host, signal),
    });
    host.register("check", {
      name: "config",
      run: async () => (await import("./checks.ts")).checkConfig(host.use("config")),
    });
    host.register("check", {
      name: "store",
      run: async (signal) => (await import("./checks.ts")).checkStore(host, signal),
    });
  },
});
