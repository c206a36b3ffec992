// Skills: folders of instructions that the model reads when a task calls for them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { definePlugin, type Undo } from "../../../core/index.ts";

export default definePlugin({
  name: "skills",
  needs: ["config"],
  setup(host) {
    let registered: Undo[] = [];
    const offer = async (folders: string[]): Promise<void> => {
      registered = (await import("./offer.ts")).offer(host, folders);
    };
    // After the other plugins, so that no skill takes the name of one's command.
    host.on("plugins.loaded", () => {
      const { home, workspace } = host.use("config");
      const folders = [join(home, "skills")];
      if (workspace) folders.push(join(workspace, ".skein", "skills"));
      for (const undo of registered) undo();
      return folders.some(existsSync) && offer(folders.filter(existsSync));
    });
  },
});
