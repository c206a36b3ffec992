// Slash commands.
import { PLAIN, showOutcome } from "../../render/outcome.ts";
import { mayRun, runLine } from "../commands.ts";
import { type Route, route, sessionRoute } from "../route.ts";
import * as schemas from "../schemas.ts";

export const commandRoutes: Route[] = [
  route({
    method: "GET",
    path: "/commands",
    name: "listCommands",
    summary: "List the slash commands that this server's permission mode allows",
    answer: schemas.CommandList,
    async handle(call) {
      const commands = [...call.host.use("commands").slash()]
        .filter(([, command]) => mayRun(call, command))
        .map(([name, { usage, summary }]) => ({ name: `/${name}`, usage, summary }));
      return { commands: commands.sort((a, b) => (a.name < b.name ? -1 : 1)) };
    },
  }),

  sessionRoute({
    method: "POST",
    path: "/commands",
    name: "runCommand",
    summary: "Run a slash command, such as /compact, /clear or /fork",
    body: schemas.CommandLine,
    answer: schemas.CommandResult,
    failures: ["busy", "too_many"],
    async handle(served, call) {
      const outcome = await runLine(call, served, call.body.command, "command");
      const { failed, session, data, prompt, draft } = outcome;
      return {
        status: failed ? ("error" as const) : ("ok" as const),
        session_id: (session ?? served.session).id,
        text: showOutcome(outcome, PLAIN),
        data,
        prompt,
        draft,
      };
    },
  }),
];
