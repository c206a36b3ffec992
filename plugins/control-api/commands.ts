// Running commands for a client, within the server's permission mode.
import { type Access, narrower, type PermissionMode, type Session } from "../../core/index.ts";
import type { Command, CommandContext, CommandInput, Outcome } from "../contracts/index.ts";
import { ApiError, about } from "./errors.ts";
import type { Api, Call } from "./route.ts";
import { type ServedSession, SURFACE } from "./served-session.ts";

/** A client can approve any edit in mode `ask`, so a command that edits gives it nothing more. */
const LEAST_MODE: Record<Access, PermissionMode> = {
  read: "read-only",
  write: "ask",
  execute: "full",
};

function leastMode({ access = "execute" }: Command): PermissionMode {
  return Object.hasOwn(LEAST_MODE, access) ? LEAST_MODE[access] : "full";
}

export function mayRun({ ceiling }: Api, command: Command): boolean {
  return narrower(leastMode(command), ceiling) === leastMode(command);
}

export function checkMode(
  { ceiling }: Api,
  mode: PermissionMode,
  what: string,
  field?: string,
): void {
  if (narrower(mode, ceiling) === mode) return;
  const advice = `Start it with --permissions ${mode}, or use the terminal.`;
  const text = `${what} is beyond this server's permission mode, "${ceiling}". ${advice}`;
  throw new ApiError("forbidden", text, field);
}

/** A line that a client typed, in the request's `field`. */
export async function runLine(
  api: Api,
  served: ServedSession,
  line: string,
  field: string,
): Promise<Outcome> {
  const commands = api.host.use("commands");
  const [word = ""] = line.trim().split(/\s/, 1);
  const command = commands.slash().get(word.slice(1).toLowerCase());
  if (!command || !commands.isSlash(line)) {
    const text = `There is no command ${word.slice(0, 100)}. GET /v1/commands lists them.`;
    throw new ApiError("usage", text, field);
  }
  checkMode(api, leastMode(command), word);
  const outcome = await about(field, () =>
    served.run((signal) => commands.runLine(line, contextOf(api, served.session, signal))),
  );
  if (outcome.session) await save(outcome.session);
  return outcome;
}

/** A client knows a session only by its id, so even an empty one needs a record. */
export async function save(session: Session): Promise<void> {
  if (!session.saved) await session.append({ type: "fact", name: "created" });
}

/** The command that a route stands for, with input that the route chose. */
export function runNamed(
  call: Call,
  name: string,
  input: Partial<CommandInput>,
  session: Session,
): Promise<Outcome> {
  return call.host.use("commands").run(name, input, contextOf(call, session, call.request.signal));
}

function contextOf({ host }: Api, session: Session, signal: AbortSignal): CommandContext {
  const workspace = session.state.setup?.workspace ?? host.use("invocation").workspace;
  return { session, surface: SURFACE, workspace, signal, progress: () => undefined };
}
