// Keeps what a plugin prints, or throws outside any handler, from harming the process.
import { type Host, messageOf } from "../../core/index.ts";
import { divertOutput } from "./output.ts";

/** From one plugin, between two turns. A timer that throws would otherwise bury the screen. */
const MAX_NOTICES = 50;
const MAX_CHARACTERS = 4_000;

export interface Suspects {
  /** Each plugin's name, by the real path of its file or folder. */
  names: Map<string, string>;
  /** The plugin whose top level is running. */
  importing?: string;
}

export function contain(host: Host, suspects: Suspects): void {
  const counts = new Map<string, number>();
  let telling = false;
  const tell = (level: "info" | "warning", stack: string, what: string): void => {
    // A plugin may print each notice that it sees.
    if (telling) return;
    const who = blame(suspects, stack);
    const count = (counts.get(who) ?? 0) + 1;
    counts.set(who, count);
    if (count > MAX_NOTICES + 1) return;
    // Masked before it is cut, so that the cut cannot leave half a key in view.
    const shown = host.secrets.mask(what).slice(0, MAX_CHARACTERS);
    const said = count > MAX_NOTICES ? "says more, which is hidden until the next turn." : shown;
    telling = true;
    host.emit("notice", { level, text: `${who} ${said}` });
    telling = false;
  };
  const stray = (error: unknown): void => {
    const stack = error instanceof Error ? (error.stack ?? "") : "";
    const debug = process.env.SKEIN_DEBUG === "1";
    tell(
      "warning",
      stack,
      `left an error unhandled: ${debug ? Bun.inspect(error) : messageOf(error)}`,
    );
  };
  host.on("turn.start", () => counts.clear());
  process.on("unhandledRejection", stray);
  process.on("uncaughtException", stray);
  divertOutput(host.use("terminal"), (text, stack) => {
    if (text.trim() !== "") tell("info", stack, `printed: ${text.trimEnd()}`);
  });
}

/** The plugin nearest the top of a stack. Some errors carry none, and then it is a guess. */
function blame({ names, importing }: Suspects, stack: string): string {
  const owner = (frame: string): string[] =>
    [...names].flatMap(([root, name]) =>
      ["/", ":", "?"].some((end) => frame.includes(root + end)) ? [name] : [],
    );
  const name = stack.split("\n").slice(1).flatMap(owner)[0] ?? importing;
  if (name !== undefined) return `Plugin "${name}"`;
  const quoted = [...names.values()].map((each) => `"${each}"`);
  return `A plugin (probably ${quoted.join(" or ")})`;
}
