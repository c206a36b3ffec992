// Offers the model the tools of the configured MCP servers.
import { definePlugin } from "../../../core/index.ts";
import type { Server } from "./server.ts";
import { readServers } from "./settings.ts";

/** Known servers start once a request is out and the model is thinking, so they delay nothing. */
const WARM_AFTER_MS = 200;

export default definePlugin({
  name: "mcp",
  needs: ["config", "invocation"],
  async setup(host) {
    let servers: Server[] = [];
    let started = false;
    const close = (): Promise<unknown> => Promise.all(servers.splice(0).map((old) => old.close()));
    const configure = async (): Promise<void> => {
      const configured = readServers(host.use("config"));
      await close();
      if (configured.size === 0) return;
      const { Server } = await import("./server.ts");
      servers = [...configured].map(([name, settings]) => new Server(host, name, settings));
    };
    const known = (): Promise<unknown> | undefined =>
      servers.length > 0 ? Promise.all(servers.map((server) => server.known())) : undefined;

    await configure();
    host.onUnload(close);
    // Each server bounds its own wait.
    const patient = { timeoutMs: Infinity };
    host.on("turn.start", known, patient);
    host.on(
      "surface.start",
      // The launcher checks these names before any turn.
      () => host.use("invocation").flags.tools?.some((name) => name.startsWith("mcp__")) && known(),
      patient,
    );
    host.on("entry", ({ entry, local }) => {
      if (!local || entry.type !== "request" || servers.length === 0) return;
      const warm = (): unknown => servers.map((server) => server.warm());
      setTimeout(warm, WARM_AFTER_MS).unref();
    });
    host.on(
      "plugins.loaded",
      async () => {
        const again = started;
        started = true;
        if (!again) return;
        await configure();
        await Promise.all(servers.map((server) => server.listed()));
      },
      patient,
    );
    host.register("check", {
      name: "mcp",
      run: (signal) => Promise.all(servers.map((server) => server.check(signal))),
    });
  },
});
