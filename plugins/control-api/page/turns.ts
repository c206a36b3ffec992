// Handing a typed line to the server.
import { json, request, sessionPath } from "./client.ts";
import type { Shape } from "./shapes.ts";

/** As everywhere in skein, a path such as `/etc/hosts is broken` is no command. */
export function isCommand(text: string): boolean {
  return /^\s*\/[\w:-]+(?:\s|$)/.test(text);
}

export async function startTurn(id: string, prompt: string): Promise<void> {
  const body: Shape<"NewTurn"> = { prompt, approvals: "ask" };
  const response = await request(sessionPath(id, "/turns"), { body });
  // The session's own stream brings the same events, and a browser has only six connections.
  await response.body?.cancel();
}

export function runCommand(id: string, command: string): Promise<Shape<"CommandResult">> {
  return json(sessionPath(id, "/commands"), { body: { command } });
}
