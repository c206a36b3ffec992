// Values in a query string or header, where everything arrives as text.
import * as z from "zod/mini";

export function whole(
  description: string,
  least: number,
  most: number = Number.MAX_SAFE_INTEGER,
): z.ZodMiniOptional<z.ZodMiniType<number>> {
  const checks = [z.int(), z.gte(least), z.lte(most), z.describe(description)];
  return z.optional(z.coerce.number().check(...checks));
}

export function words(description: string): z.ZodMiniOptional<z.ZodMiniString<string>> {
  return z.optional(z.string().check(z.describe(description)));
}
