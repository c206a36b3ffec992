// A plugin of its own, so that the file tools still work when `permissions` is replaced.
import { definePlugin } from "../../core/index.ts";

export default definePlugin({
  name: "paths",
  setup(host) {
    host.provide("paths", {
      real: async (folder, path) => (await import("./real-path.ts")).realPath(folder, path),
    });
  },
});
