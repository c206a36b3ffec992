// Loads the built-in plugins, then checks that every setting found its reader.
import { definePlugin, type Plugin, SkeinError } from "../../core/index.ts";

export function loader(builtIns: readonly Plugin[]): Plugin {
  return definePlugin({
    name: "loader",
    needs: ["config"],
    async setup(host) {
      for (const plugin of builtIns) await host.plugins.load(plugin);
      const [unknown] = host.use("config").unread();
      if (unknown) {
        throw new SkeinError(
          "usage",
          `Bad setting in ${unknown.file}: ${unknown.key}: unknown key`,
        );
      }
    },
  });
}
