// Skills: folders of instructions that the model reads when a task calls for them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { definePlugin, type Undo } from "../../../core/index.ts";

export default definePlugin({
  name: "skills",
  needs: ["config"],
  setup(host) {
    let registered: Undo[] = [];
    // After the other plugins, so that no skill takes the name of one's command.
    host.on("plugins.loaded", async () => {
      const { home, workspace } = host.use("config");
      const folders = [home, ...(workspace ? [join(workspace, ".skein")] : [])]
        .map((folder) => join(folder, "skills"))
        .filter(existsSync);
      for (const undo of registered) undo();
      registered = folders.length > 0 ? (await import("./offer.ts")).offer(host, folders) : [];
    });
  },
});
