// Sessions shared between machines. With no URL configured, only the copy command is registered.
import * as v from "valibot";
import { definePlugin, type Store } from "../../../core/index.ts";

const settingsSchema = v.strictObject({ url: v.optional(v.string()) });

export default definePlugin({
  name: "postgres",
  needs: ["config"],
  async setup(host) {
    const config = host.use("config");
    const configured = config.read("storage", settingsSchema)?.url;
    const url = process.env.SKEIN_STORAGE_URL || configured;
    let store: Store | undefined;
    host.register("command", {
      name: "storage copy",
      summary: "Copy this profile's sessions between files and PostgreSQL",
      options: { to: { value: "postgres|files", help: "Where to copy them" } },
      examples: ["skein storage copy --to postgres", "skein storage copy --to files"],
      run: async (call) =>
        (await import("./copy-command.ts")).copyCommand(config.home, store, call),
    });
    if (!url) return;
    const origin = process.env.SKEIN_STORAGE_URL ? "SKEIN_STORAGE_URL" : "storage.url";
    store = (await import("./install.ts")).install(host, url, origin);
  },
});
