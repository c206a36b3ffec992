// The four permission modes, and the allow, ask and deny rules of the config.
import { definePlugin, type Host, messageOf, PERMISSION_MODES } from "../../core/index.ts";
import { pathMatcher } from "./path-pattern.ts";
import { governsFiles, governsPaths, namesTool, type Rule } from "./rules.ts";
import { readSettings } from "./settings.ts";

export default definePlugin({
  name: "permissions",
  needs: ["config"],
  setup(host) {
    const { home } = host.use("config");
    let settingsIn = readSettings(host.use("config"));

    host.transform("setup", (setup, { chosen }) => {
      const { mode } = settingsIn(setup.workspace);
      return mode && chosen.permissions === undefined ? { ...setup, permissions: mode } : setup;
    });
    host.guard("tool.call", async (call) => {
      const { workspace, permissions: mode } = call;
      const { judge } = await import("./judge.ts");
      return judge({ mode, rules: settingsIn(workspace).rules, workspace, home }, call).catch(
        // Such as a loop of symlinks: the model should learn the cause.
        (error) => ({ deny: messageOf(error) }),
      );
    });
    host.provide("permissions", {
      shields({ tool, workspace, root }) {
        const matchers = settingsIn(workspace)
          .rules.filter((rule) => rule.effect !== "allow")
          .filter((rule) => governsPaths(rule, { name: tool, access: "read" }))
          .map((rule) => pathMatcher(rule, workspace))
          // A rule that covers the root has been asked about already.
          .filter((matches) => !matches(root));
        return (path) => matchers.some((matches) => matches(path));
      },
    });
    host.on("plugins.loaded", ({ session }) => {
      // After `/reload`. A bad setting is reported, and leaves the earlier rules in force.
      if (session) settingsIn = readSettings(host.use("config"));
      warnOfStrays(host, settingsIn(host.use("config").workspace ?? "").rules);
    });
    host.register("command", {
      name: "permissions",
      shell: false,
      summary: "Show or change what may be done without asking",
      usage: `[${PERMISSION_MODES.join("|")}|reset]`,
      needsSession: true,
      run: async (call) =>
        (await import("./command.ts")).permissions(call, settingsIn(call.workspace).rules),
    });
  },
});

/** A misspelt restriction would protect nothing, silently. An MCP server may just not be up. */
function warnOfStrays(host: Host, rules: readonly Rule[]): void {
  for (const rule of rules) {
    if (governsFiles(rule) || rule.tool.startsWith("mcp__")) continue;
    if (host.all("tool").some(({ name }) => namesTool(rule, name))) continue;
    const text = `The ${rule.effect} rule ${rule.text} does nothing: there is no tool "${rule.tool}".`;
    host.emit("notice", { level: "warning", text });
  }
}
