// MCP over a child's stdin and stdout. The SDK's own transport ends only the child itself, and only
// on a clean exit, which leaves the real server running behind a launcher such as npx.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { MAX_OUTPUT_BYTES, messageOf } from "../../../core/index.ts";
import { withHome } from "../../render/paths.ts";
import { oneLine } from "../../render/text.ts";
import { type Supervised, supervise } from "../processes.ts";
import type { Target } from "./connection.ts";
import { messagesOf } from "./messages.ts";
import { expand } from "./settings.ts";

/** Nothing else is inherited, so that no server sees the providers' keys. */
const INHERITED = ["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"];
/** It starts on a line from skein, by when the watchdog knows of it. */
const WRAPPER = 'read -r _ && log=$1 && shift && exec "$@" 2>>"$log"';
/** For a server to leave by itself once its stdin is closed. */
const GRACE_MS = 100;

export class ChildTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  ending?: string;
  #process?: Supervised;

  constructor(private readonly target: Target) {}

  async start(): Promise<void> {
    const { settings, cwd, log } = this.target;
    const { command = "", args = [] } = settings;
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const env = { ...inherited, ...expand(settings.env) };
    if (!existsSync(cwd)) throw new Error(`its folder ${cwd} does not exist.`);
    const program = Bun.which(withHome(command), { cwd, PATH: env.PATH });
    if (!program) {
      const advice = command.includes(" ") ? " Its arguments go in args." : "";
      throw new Error(`there is no program "${command}".${advice}`);
    }
    mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    writeFileSync(log, "", { mode: 0o600 });
    this.#process = supervise(["/bin/sh", "-c", WRAPPER, "sh", log, program, ...args], {
      cwd,
      env,
    });
    this.#process.child.stdin.write("\n");
    void this.#listen(this.#process);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#process?.child.stdin;
    // A broken pipe means that the server is gone, and `#listen` is about to say why.
    const write = async (): Promise<unknown> =>
      Promise.all([stdin?.write(serializeMessage(message)), stdin?.flush()]);
    await Promise.allSettled([write()]);
  }

  async close(): Promise<void> {
    const running = this.#process;
    if (!running) return;
    this.#process = undefined;
    const end = async (): Promise<unknown> => running.child.stdin.end();
    await Promise.race([Promise.allSettled([end(), running.child.exited]), Bun.sleep(GRACE_MS)]);
    // Not awaited: should skein exit first, the watchdog finishes this.
    void running.stop().then(running.release);
    this.onclose?.();
  }

  async #listen({ child }: Supervised): Promise<void> {
    const read = async (): Promise<void> => {
      const buffer = new ReadBuffer({ maxBufferSize: MAX_OUTPUT_BYTES });
      for await (const message of messagesOf(child.stdout, buffer)) this.onmessage?.(message);
    };
    try {
      // Something that the server started may keep its stdout open after it has died.
      await Promise.race([read(), child.exited.then(() => Bun.sleep(GRACE_MS))]);
      const status = await Promise.race([child.exited, Bun.sleep(GRACE_MS)]);
      const { log } = this.target;
      const last = oneLine(
        (await Bun.file(log).slice(-2_000).text()).trimEnd().split("\n").at(-1) ?? "",
        300,
      );
      const how = status === undefined ? "closed its output" : `exited with status ${status}`;
      this.ending = `it ${how}${last && `: ${last} (more in ${log})`}`;
    } catch (error) {
      this.ending = messageOf(error);
    }
    await this.close();
  }
}
