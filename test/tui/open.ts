import { type TerminalOptions, terminal } from "../support/terminal.ts";
import type { World } from "../support/world.ts";

/** What the empty editor says while nothing runs. */
export const IDLE = "Ask anything";

/** The TUI, once it is ready for keys. */
export async function open(w: World, args: string[] = [], options?: TerminalOptions) {
  const t = terminal(w, args, options);
  await t.sees(IDLE).catch((error) => {
    t[Symbol.dispose]();
    throw error;
  });
  return t;
}

/** The text of each user message in a request. */
export const prompts = (request) =>
  request.messages.filter(({ role }) => role === "user").map(({ text }) => text);
