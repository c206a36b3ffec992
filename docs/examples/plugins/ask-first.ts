// A guard with settings. It asks before commands that reach other people, even in `full` mode.
//
//   [plugins.ask-first]
//   commands = ["git push", "terraform apply"]
import { definePlugin } from "skein/plugin";

export default definePlugin({
  name: "ask-first",
  settings: {
    type: "object",
    properties: {
      commands: { type: "array", items: { type: "string" }, default: ["git push", "npm publish"] },
    },
    additionalProperties: false,
  },
  setup(host, { commands = [] }) {
    host.guard("tool.call", ({ access, targets = [] }) => {
      if (access !== "execute") return undefined;
      const found = commands.find((words) => targets.some((target) => target.includes(words)));
      return found ? { ask: `This runs "${found}".`, scope: found } : undefined;
    });
  },
});
