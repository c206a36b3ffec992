// The verdict on a tool call: `deny` rules first, then `ask`, then `allow`, and last the mode.
import type { GuardedCall, Verdict } from "../../core/index.ts";
import { type Finding, type Policy, ruled, verdictOf } from "./findings.ts";
import { judgePath } from "./judge-path.ts";
import { namesTool } from "./rules.ts";

export type Call = Pick<GuardedCall, "name" | "access" | "targets">;

const READ_ONLY =
  "this session is read-only, so it cannot change files or run commands. The user can lift that with /permissions or --permissions.";

export async function judge(policy: Policy, call: Call): Promise<Verdict | undefined> {
  const { name, access, targets = [] } = call;
  if (policy.mode === "read-only" && access !== "read") return { deny: READ_ONLY };
  const whole = policy.rules.filter((rule) => namesTool(rule, name) && rule.pattern === undefined);
  const denial = whole.find(({ effect }) => effect === "deny");
  if (denial) return verdictOf([ruled(denial, `using ${name}`)]);
  if (targets.length === 0) {
    const asking = whole.find(({ effect }) => effect === "ask");
    if (asking) return verdictOf([ruled(asking, `using ${name}`)]);
    const free = access === "read" || policy.mode === "full" || whole.length > 0;
    return free ? undefined : verdictOf([opaque(call)]);
  }
  if (access !== "execute") {
    return verdictOf(targets.flatMap((path) => judgePath(policy, call, path)));
  }
  // With nothing to enforce, the shell parser is not even loaded.
  if (policy.mode === "full" && policy.rules.every(({ effect }) => effect === "allow")) return;
  const { judgeCommand } = await import("./judge-command.ts");
  return verdictOf(targets.flatMap((command) => judgeCommand(policy, name, command)));
}

function opaque({ name, access }: Call): Finding {
  const ask = `${name} may ${access === "write" ? "change any file" : "do anything"}.`;
  return { ask, scope: `using ${name}`, mode: "full", rule: name };
}
