// Running the calls of one reply. Each ends in exactly one recorded result, whatever happens.
import { messageOf } from "../errors.ts";
import { describeIssues } from "../host/schema.ts";
import { narrower, type PermissionMode } from "../record/entries.ts";
import { errorResult, type ToolCall, type ToolResultMessage } from "../record/messages.ts";
import { type Proposal, refusal } from "./approval.ts";
import { checkArguments } from "./arguments.ts";
import { Capture, outputBlob } from "./capture.ts";
import { INTERRUPTED } from "./repair.ts";
import type { Tool, ToolOutput, User } from "./tool.ts";
import type { SessionWindow } from "./window.ts";

/** How long an interrupted tool has to stop by itself and say how far it got. */
const GRACE_MS = 2_000;
const MAX_PARALLEL = 8;
const NOT_RUN = "This call was not run: the turn was interrupted first.";

export interface CallScope {
  session: SessionWindow;
  signal: AbortSignal;
  user?: User;
  ceiling?: PermissionMode;
}

/** `caller` is the id of the message that holds the calls, which is already durable. */
export async function runCalls(
  scope: CallScope,
  caller: string,
  calls: readonly ToolCall[],
): Promise<void> {
  const reading: Promise<void>[] = [];
  const drain = async (): Promise<void> => {
    const outcomes = await Promise.allSettled(reading.splice(0));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  };
  for (const [index, call] of calls.entries()) {
    const tool = offeredTool(scope.session, call.name);
    const parallel = tool?.access === "read";
    if (!parallel || reading.length >= MAX_PARALLEL) await drain();
    const admitted = await admit(scope, tool, call);
    const done =
      typeof admitted === "string"
        ? record(scope, errorResult(call, admitted))
        : run(scope, admitted, outputBlob(caller, index));
    // Observed now, so that it is not unhandled while the next call waits for approval.
    done.catch(() => undefined);
    reading.push(done);
    if (!parallel) await drain();
  }
  await drain();
}

function offeredTool(session: SessionWindow, name: string): Tool | undefined {
  if (!session.state.setup?.tools.some((tool) => tool.name === name)) return undefined;
  return session.host.all("tool").find((tool) => tool.name === name);
}

/** A call that is valid and allowed, or what to tell the model instead. */
async function admit(
  scope: CallScope,
  tool: Tool | undefined,
  asked: ToolCall,
): Promise<Proposal | string> {
  const { session, signal } = scope;
  const { setup } = session.state;
  const { name } = asked;
  if (signal.aborted) return NOT_RUN;
  if (!tool || !setup) {
    const names = setup?.tools.map((known) => known.name).join(", ") || "none";
    return `There is no tool named "${name}". The tools are: ${names}.`;
  }
  if (asked.malformed !== undefined) {
    return "The arguments were cut short or were not a JSON object, so the call did not run. Send it again, in smaller parts if it was long.";
  }
  try {
    const given = await session.host.apply("tool.call", asked.arguments, { session, signal, name });
    const checked = await checkArguments(tool.parameters, given);
    if (checked.issues) return `Bad arguments for ${name}: ${describeIssues(checked.issues)}`;
    const subject = {
      session,
      signal,
      name,
      arguments: given,
      // An unknown access counts as the widest, so that a plugin's slip cannot skip approval.
      access:
        tool.access === "read" || tool.access === "write" ? tool.access : ("execute" as const),
      targets: tool.targets?.(checked.value),
      workspace: setup.workspace,
      permissions: narrower(setup.permissions, scope.ceiling),
    };
    const proposal = { tool, call: { ...asked, arguments: given }, args: checked.value, subject };
    const refused = await refusal(session, proposal, scope.user);
    if (signal.aborted) return NOT_RUN;
    if (refused !== undefined || Bun.deepEquals(given, asked.arguments)) return refused ?? proposal;
    // What runs is recorded first, and it is no longer what the model wrote.
    await session.append({
      type: "fact",
      name: "rewritten_call",
      data: { call_id: asked.id, arguments: given },
    });
    return proposal;
  } catch (error) {
    return signal.aborted ? NOT_RUN : `The call did not run: ${messageOf(error)}`;
  }
}

async function run(scope: CallScope, proposal: Proposal, blob: string): Promise<void> {
  const { session, signal } = scope;
  const { call } = proposal;
  const capture = new Capture(session, blob, session.inlineLimit);
  // Fails once saving has failed, so that no tool starts whose result could not be kept.
  await session.record.write(async () => undefined);
  if (signal.aborted) return record(scope, errorResult(call, NOT_RUN));
  session.host.emit("tool.start", { session, call });
  const output = await execute(scope, proposal, capture);
  const { text, blob: spilled } = await capture.finish(output.text);
  const images = output.images ?? [];
  const said = text.trim() === "" && images.length === 0 ? "(no output)" : text;
  const result: ToolResultMessage = {
    role: "tool_result",
    call_id: call.id,
    name: call.name,
    content: said.trim() === "" ? images : [{ type: "text", text: said }, ...images],
    is_error: output.is_error || undefined,
    blob: spilled,
    details: output.details,
  };
  await record(scope, await session.host.apply("tool.result", result, { session, signal, call }));
  await capture.tidy();
}

async function execute(
  scope: CallScope,
  proposal: Proposal,
  capture: Capture,
): Promise<ToolOutput> {
  const { session, user } = scope;
  const { tool, call, args, subject } = proposal;
  const stop = new AbortController();
  const signal = AbortSignal.any([scope.signal, stop.signal]);
  let open = true;
  let printed = "";
  const write = async (piece: string): Promise<void> => {
    if (!open || piece === "") return;
    printed = piece.slice(-1);
    const text = await capture.write(piece).catch((error) => stop.abort(error));
    if (text) session.host.emit("tool.output", { session, call, text });
    if (capture.full) stop.abort(new Error("The output was too long."));
  };
  const abandoned = Promise.withResolvers<never>();
  let timer: Timer | undefined;
  const giveUp = (): void => {
    timer = setTimeout(() => abandoned.reject(signal.reason), GRACE_MS);
  };
  signal.addEventListener("abort", giveUp);
  const { workspace, permissions } = subject;
  const context = {
    session,
    workspace,
    permissions,
    signal,
    user,
    write,
    inlineLimit: session.inlineLimit,
  };
  try {
    return toOutput(await Promise.race([tool.run(args, context), abandoned.promise]));
  } catch (error) {
    const why = scope.signal.aborted ? INTERRUPTED : messageOf(error);
    return { text: printed === "" || printed === "\n" ? why : `\n${why}`, is_error: true };
  } finally {
    open = false;
    signal.removeEventListener("abort", giveUp);
    clearTimeout(timer);
  }
}

/** Plugins are not type-checked, so any other value is shown to the model as JSON. */
function toOutput(value: string | ToolOutput | undefined): ToolOutput {
  if (value === undefined || typeof value === "string") return { text: value };
  const known = ["text", "images", "is_error", "details"];
  const plain = typeof value === "object" && value !== null && !Array.isArray(value);
  const fits = plain && Object.keys(value).every((key) => known.includes(key));
  return fits && typeof (value.text ?? "") === "string" ? value : { text: JSON.stringify(value) };
}

async function record({ session }: CallScope, message: ToolResultMessage): Promise<void> {
  await session.append({ type: "message", message });
}
