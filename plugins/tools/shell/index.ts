// The `bash` tool, and the `shell` command behind `!command`.
import { definePlugin } from "../../../core/index.ts";

const TIMEOUT_S = { usual: 120, most: 3_600 };

export default definePlugin({
  name: "shell",
  setup(host) {
    host.tool({
      name: "bash",
      description:
        "Run a command in a fresh shell in the workspace, with no stdin or terminal. Start servers with `CMD >LOG 2>&1 &`.",
      parameters: {
        type: "object",
        properties: {
          command: { type: "string" },
          timeout: { type: "number", description: `Seconds, default ${TIMEOUT_S.usual}` },
        },
        required: ["command"],
      },
      access: "execute",
      targets: ({ command }) => [command],
      async run({ command, timeout = 0 }, { workspace, signal, write }) {
        const { runCommand } = await import("./run.ts");
        const seconds = Math.min(timeout > 0 ? timeout : TIMEOUT_S.usual, TIMEOUT_S.most);
        const { code, remark } = await runCommand({ command, workspace, seconds, signal, write });
        signal.throwIfAborted();
        return { text: remark, is_error: code !== 0, details: { exit_code: code } };
      },
    });
    host.register("command", {
      name: "shell",
      slash: false,
      shell: false,
      summary: "Run a command yourself, and let the model see its output",
      usage: "COMMAND",
      needsSession: true,
      run: async (call) => (await import("./typed.ts")).runTyped(host, call),
    });
  },
});
