// The control API and its page: `skein serve`, and `--serve` beside another surface.
import { definePlugin } from "../../core/index.ts";

export default definePlugin({
  name: "control-api",
  setup(host) {
    host.secrets.add("SKEIN_TOKEN", process.env.SKEIN_TOKEN?.trim());
    host.register("command", {
      name: "serve",
      slash: false,
      summary: "Serve the control API and its browser page",
      options: {
        host: { value: "ADDRESS", help: "Listen on this address rather than 127.0.0.1" },
      },
      examples: ["skein serve", "SKEIN_TOKEN=… skein serve --port 8400 --permissions edits"],
      run: async (call) => ({ stream: (await import("./serve.ts")).serveAlone(host, call) }),
    });
    host.on("surface.start", () =>
      host.use("invocation").flags.serve
        ? import("./serve.ts").then(({ serveBeside }) => serveBeside(host))
        : undefined,
    );
  },
});
