import { type Choices, type Host, type Setup, SkeinError } from "../../../core/index.ts";

/** What the flags choose. Checked here, so that a bad one fails before anything is created. */
export async function flagChoices(host: Host): Promise<Choices> {
  const { role, model, tools, permissions } = host.use("invocation").flags;
  const ofRole = role === undefined ? {} : await roleChoices(host, role);
  if (model !== undefined) host.use("models").resolve(model);
  const known = host.all("tool").map(({ name }) => name);
  const unknown = tools?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new SkeinError(
      "usage",
      `--tools: there is no tool "${unknown}". The tools are: ${known.sort().join(", ")}.`,
    );
  }
  return {
    role: ofRole.role,
    model: model ?? ofRole.model,
    tools: tools ?? ofRole.tools,
    permissions,
  };
}

async function roleChoices(host: Host, name: string): Promise<Choices> {
  return name.toLowerCase() === "none" ? { role: null } : host.use("roles").choices(name);
}

/** Whether the flags replace a role that brought the session's tool restriction with it. */
export async function liftsRestriction(
  host: Host,
  flags: Choices,
  { role, only_tools }: Setup,
): Promise<boolean> {
  if (flags.role === undefined || flags.tools || !role || !only_tools) return false;
  return roleChoices(host, role).then(
    ({ tools }) => Bun.deepEquals(tools, only_tools),
    // With its file gone there is no telling, so the restriction stays.
    () => false,
  );
}
