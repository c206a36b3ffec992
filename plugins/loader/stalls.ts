// A tool or command may rightly take hours, so it has no time limit. But when the process has
// nothing left to wait for, one that is still running never will finish, and can be failed.
import { type Host, messageOf, type Plugin, type Registry, SkeinError } from "../../core/index.ts";

/** How to fail each `run` that is under way. */
const running = new Set<() => void>();

/** Without this, the runtime would end the process in the middle of the turn. */
export function failStalledRuns(): void {
  process.on("beforeExit", () => {
    // The latest first, since it may be what the others wait for.
    const latest = [...running].at(-1);
    if (latest) setImmediate(latest);
  });
}

/** The same plugin, with every `run` that it registers watched. */
export function watched(plugin: Plugin): Plugin {
  const { name, needs, settings } = plugin;
  const hostFor = (host: Host): Host => ({
    ...host,
    tool: (tool) => host.tool(watch(name, "tool", tool)),
    register: (kind, item) => host.register(kind, watch(name, kind, item)),
  });
  return { name, needs, settings, setup: (host, given) => plugin.setup(hostFor(host), given) };
}

function watch<T extends object>(plugin: string, kind: keyof Registry, item: T): T {
  if (!("run" in item) || typeof item.run !== "function") return item;
  const own = item.run.bind(item);
  const run = async (...args: unknown[]): Promise<unknown> => {
    const { promise: stalled, reject } = Promise.withResolvers<never>();
    const what = `Plugin "${plugin}" was waiting for something that can never happen.`;
    const fail = (): void => reject(new SkeinError("failed", what));
    running.add(fail);
    try {
      return await Promise.race([own(...args), stalled]);
    } catch (cause) {
      // A tool's error is its answer to the model. A command's would not say where it came from.
      const aborted = cause instanceof Error && cause.name === "AbortError";
      if (kind !== "command" || cause instanceof SkeinError || aborted) throw cause;
      throw new SkeinError("failed", `Plugin "${plugin}" failed: ${messageOf(cause)}`, { cause });
    } finally {
      running.delete(fail);
    }
  };
  return Object.assign(Object.create(Object.getPrototypeOf(item)), item, { run });
}
