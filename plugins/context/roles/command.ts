// `/role`
import { type Host, modelName, type Session, type Setup } from "../../../core/index.ts";
import type { CommandCall, Outcome } from "../../contracts/index.ts";

const NONE = "none";

export async function role(
  host: Host,
  folder: string,
  { session, text, user, signal }: CommandCall & { session: Session },
): Promise<Outcome> {
  const roles = host.use("roles");
  const before = await session.plan();
  const known = await roles.list();
  const options = [...known, { name: NONE, description: undefined }].map(
    ({ name, description }) => ({ value: name, label: name, hint: description }),
  );
  const asked = known.length > 0 ? user : undefined;
  const name = text || (await asked?.select(`Role (now ${before.role ?? NONE})`, options, signal));
  if (!name) {
    const lines = known.map(({ name, description = "" }) => `  ${name}  ${description}`.trimEnd());
    const listing = lines.join("\n") || `To add one, write its prompt in ${folder}/NAME.md.`;
    return {
      text: `${describe(before)}\n${listing}`,
      data: { role: before.role ?? null, roles: known },
    };
  }
  const choices = name.toLowerCase() === NONE ? { role: null } : await roles.choices(name);
  const lifted = (await restrictedByRole(host, before)) ? null : undefined;
  await session.choose({ ...choices, tools: choices.tools ?? lifted });
  const after = await session.plan();
  return { text: describe(after), data: { role: after.role ?? null, roles: known } };
}

/** A role takes its own restriction with it when it goes, but never one that the user made. */
async function restrictedByRole(host: Host, { role, only_tools }: Setup): Promise<boolean> {
  if (role === undefined) return false;
  return host
    .use("roles")
    .choices(role)
    .then(
      ({ tools }) => Bun.deepEquals(tools, only_tools),
      // With its file gone there is no telling, so the restriction stays.
      () => false,
    );
}

function describe({ role = NONE, model, only_tools }: Setup): string {
  const tools = only_tools ? only_tools.join(", ") || "none" : "all";
  return `Role: ${role}. Model: ${model ? modelName(model) : "none"}. Tools: ${tools}.`;
}
