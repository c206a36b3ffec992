// Opens the session that the command line asks for.
import {
  type Choices,
  definePlugin,
  type Host,
  type Session,
  SkeinError,
} from "../../core/index.ts";
import type { LaunchContext } from "../contracts/index.ts";

export default definePlugin({
  name: "launcher",
  setup(host) {
    host.provide("launcher", {
      fromFlags: (context) => fromFlags(host, context),
      resume: (id, context) => resume(host, id, context),
      create: (context) => create(host, context),
    });
  },
});

async function fromFlags(host: Host, context: LaunchContext): Promise<Session> {
  const { resume: prefix, sessionId: id } = host.use("invocation").flags;
  if (prefix !== undefined) return resume(host, prefix, context);
  const exists = id !== undefined && (await host.use("store").end(id)) !== undefined;
  return exists ? resume(host, id, context) : create(host, { ...context, id });
}

async function resume(host: Host, prefix: string, { surface }: LaunchContext): Promise<Session> {
  const id = await host.sessions.resolve(prefix);
  return host.sessions.open(id, { surface, flags: await flagChoices(host) });
}

async function create(
  host: Host,
  options: LaunchContext & { id?: string; workspace?: string },
): Promise<Session> {
  const invocation = host.use("invocation");
  const { id, surface, workspace = invocation.workspace } = options;
  const flags = await flagChoices(host);
  return host.sessions.create({
    id,
    surface,
    source: invocation.flags.source,
    flags,
    choices: { workspace },
  });
}

/** Checked here, so that a bad flag fails before anything is created. */
async function flagChoices(host: Host): Promise<Choices> {
  const { role, model, tools, permissions, cwd } = host.use("invocation").flags;
  const ofRole = role === undefined ? {} : await host.use("roles").choices(role);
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
    workspace: cwd,
  };
}
