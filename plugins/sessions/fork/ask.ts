import { type Host, type Session, textOf, titleFrom } from "../../../core/index.ts";
import type { CommandCall, Outcome } from "../../contracts/index.ts";
import { refuseArguments } from "../arguments.ts";
import { fork } from "./fork.ts";

const END = { value: "end", label: "The end" };

/** `/fork`: from the end, or from just before a prompt, which then comes back as a draft. */
export async function askAndFork(
  host: Host,
  call: CommandCall & { session: Session },
): Promise<Outcome> {
  const { session, user, options, signal } = call;
  refuseArguments(call, "/fork", "To fork at an earlier entry, use --at SEQ.");
  // Prompts that came with an earlier fork are entries of the parent.
  const prompts = session.state.context.filter(
    ({ id, message }) =>
      message.role === "user" &&
      !message.source &&
      /^\d+$/.test(id) &&
      Number(id) > session.header.seq,
  );
  if (!user || options.at !== undefined || prompts.length === 0) return fork(host, call);
  const earlier = prompts.toReversed().map(({ id, message }) => ({
    value: id,
    label: `Before: ${titleFrom(textOf(message))}`,
  }));
  const answer = await user.select("Fork from:", [END, ...earlier], signal);
  if (answer === END.value) return fork(host, call);
  const prompt = prompts.find(({ id }) => id === answer);
  if (!prompt) return {};
  const forked = await fork(host, { ...call, options: { at: String(Number(prompt.id) - 1) } });
  return { ...forked, draft: textOf(prompt.message) };
}
