// Sessions shared between machines. With no URL configured, only the copy command is registered.
import { definePlugin, type Store } from "../../../core/index.ts";

export default definePlugin({
  name: "postgres",
  needs: ["config"],
  async setup(host) {
    const config = host.use("config");
    let store: Store | undefined;
    host.register("command", {
      name: "storage copy",
      summary: "Copy this profile's sessions between files and PostgreSQL",
      options: { to: { value: "postgres|files", help: "Where to copy them" } },
      examples: ["skein storage copy --to postgres", "skein storage copy --to files"],
      run: async (call) =>
        (await import("./copy-command.ts")).copyCommand(config.home, store, call),
    });
    if (process.env.SKEIN_STORAGE_URL || config.has("storage")) {
      store = (await import("./install.ts")).install(host);
    }
  },
});
