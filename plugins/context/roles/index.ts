// Roles: `roles/NAME.md` in the profile, each a prompt with an optional model and tools.
import { join } from "node:path";
import { definePlugin } from "../../../core/index.ts";

export default definePlugin({
  name: "roles",
  needs: ["config"],
  setup(host) {
    const folder = join(host.use("config").home, "roles");
    host.provide("roles", {
      list: async () => (await import("./files.ts")).listRoles(folder),
      choices: async (name, replacing) =>
        (await import("./choices.ts")).choicesFor(host, folder, name, replacing),
    });
    host.register("section", {
      name: "role",
      order: 20,
      text: ({ setup: { role } }) => (role === undefined ? undefined : section(folder, role)),
    });
    host.register("command", {
      name: "role",
      shell: false,
      summary: "Take on a role: its prompt, model and tools",
      usage: "[NAME|none]",
      needsSession: true,
      run: async (call) => (await import("./command.ts")).role(host, folder, call),
    });
  },
});

async function section(folder: string, role: string): Promise<string> {
  const { prompt } = (await import("./files.ts")).readRole(folder, role);
  return (
    prompt && `Your role in this session. Where it differs from the above, it wins.\n\n${prompt}`
  );
}
