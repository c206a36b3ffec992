import { type Checked, type Schema, validate } from "../host/schema.ts";
import type { JsonObject } from "../record/messages.ts";

/**
 * Forgives two habits of models, each of which would cost a step: `null` for an argument that is
 * left out, and a number or a switch in quotes. Only an argument that was refused is touched.
 */
export async function checkArguments(schema: Schema, given: JsonObject): Promise<Checked<unknown>> {
  const checked = await validate(schema, given);
  if (!checked.issues) return checked;
  const refused = checked.issues.map(({ path: [first] = [] }) =>
    typeof first === "object" ? first.key : first,
  );
  const mended = Object.entries(given).flatMap(([key, value]) => {
    if (!refused.includes(key)) return [[key, value]];
    const quoted = typeof value === "string" && /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(value);
    return value === null ? [] : [[key, quoted ? JSON.parse(value) : value]];
  });
  const again = await validate(schema, Object.fromEntries(mended));
  return again.issues ? checked : again;
}
