// The `[permissions]` table, from the profile and from a trusted workspace.
import * as v from "valibot";
import { PERMISSION_MODES, type PermissionMode } from "../../core/index.ts";
import type { Config } from "../contracts/index.ts";
import { wordOf } from "../render/settings.ts";
import { EFFECTS, type Effect, parseRule, type Rule } from "./rules.ts";

export interface Settings {
  /** For a new session that names no mode. */
  mode?: PermissionMode;
  rules: Rule[];
}

/** Gives the settings in force in a workspace. */
export function readSettings(config: Config): (workspace: string) => Settings {
  const layers = config.readEach(
    "permissions",
    v.lazy(() =>
      v.strictObject({
        mode: v.optional(wordOf(PERMISSION_MODES)),
        allow: ruleList("allow"),
        ask: ruleList("ask"),
        deny: ruleList("deny"),
      }),
    ),
  );
  return (workspace) => {
    // Rules add up across files. What a workspace loosens, it loosens for itself alone.
    const own = layers.filter((layer) => (layer.workspace ?? workspace) === workspace);
    const rules = EFFECTS.flatMap((effect) =>
      (effect === "allow" ? own : layers).flatMap(({ value }) => value[effect] ?? []),
    );
    return { mode: own.findLast(({ value }) => value.mode)?.value.mode, rules };
  };
}

function ruleList(effect: Effect): v.GenericSchema<string[] | undefined, Rule[] | undefined> {
  const parsed = v.rawTransform<string, Rule>(({ dataset, addIssue, NEVER }) => {
    const rule = parseRule(effect, dataset.value);
    if (typeof rule !== "string") return rule;
    addIssue({ message: rule });
    return NEVER;
  });
  return v.optional(v.array(v.pipe(v.string(), parsed)));
}
