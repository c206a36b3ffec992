import * as v from "valibot";
import type { Host } from "../../../core/index.ts";
import type { Tier } from "../../contracts/index.ts";

const BAD_THRESHOLD = "expected a share of the window from 0.01 to 1, such as 0.8, or false";

const threshold = v.optional(
  v.custom<number | false>(
    (value) => value === false || (typeof value === "number" && value >= 0.01 && value <= 1),
    BAD_THRESHOLD,
  ),
);

export const settingsSchema = v.strictObject({
  auto: v.optional(v.boolean()),
  model: v.optional(v.string()),
  notes: threshold,
  checkpoint: threshold,
  summary: threshold,
});

/** The `[compaction]` table. */
export type Settings = v.InferOutput<typeof settingsSchema>;

/** The tiers that are on, at the user's thresholds, lowest first. */
export function tiersOf(host: Host, { notes, checkpoint, summary }: Settings): Tier[] {
  const chosen = new Map(Object.entries({ notes, checkpoint, summary }));
  const tiers = host.all("tier").flatMap((tier): Tier[] => {
    const at = chosen.get(tier.name) ?? tier.at;
    return at === false ? [] : [{ name: tier.name, at, run: (pass) => tier.run(pass) }];
  });
  return tiers.sort((a, b) => a.at - b.at);
}
