// The settings of this family: `model`, `effort` and `[providers.NAME]`.
import * as z from "zod/mini";
import type { Config } from "../../contracts/index.ts";
import { EFFORTS, type Effort } from "../wire/parameters.ts";

const effort = z.enum(EFFORTS);
const dollars = z.number().check(z.nonnegative());

/** What can be set for all of a provider's models, and again for one of them. */
const tuning = {
  context_window: z.optional(z.int().check(z.positive())),
  max_output_tokens: z.optional(z.int().check(z.positive())),
  effort: z.optional(effort),
  price: z.optional(
    z.strictObject({
      input: dollars,
      output: dollars,
      cache_read: z.optional(dollars),
      cache_write: z.optional(dollars),
    }),
  ),
  extra_body: z.optional(z.record(z.string(), z.unknown())),
};

const URL_RULE = 'expected a URL such as "http://127.0.0.1:8080/v1", with no password or query';
const VARIABLE_RULE = "expected the name of an environment variable, not the key itself";
const variable = z.string().check(z.regex(/^[A-Za-z_]\w*$/, VARIABLE_RULE));

const provider = z.strictObject({
  api: z.optional(z.string()),
  base_url: z.optional(z.string().check(z.refine(isBaseUrl, URL_RULE))),
  api_key_env: z.optional(variable),
  headers: z.optional(
    z.record(
      z.string().check(z.regex(/^[\w!#$%&'*+.^`|~-]+$/)),
      z.string().check(z.refine(fitsHeader, "expected one line of ASCII")),
    ),
  ),
  timeout_seconds: z.optional(z.number().check(z.positive(), z.lte(86_400))),
  ...tuning,
  models: z.optional(z.record(z.string(), z.strictObject(tuning))),
});

export type ProviderSettings = z.infer<typeof provider>;
export type Tuning = Pick<ProviderSettings, keyof typeof tuning>;
/** US dollars per million tokens. */
export type Price = NonNullable<Tuning["price"]>;

export interface Settings {
  model?: string;
  effort?: Effort;
  providers: Readonly<Record<string, ProviderSettings>>;
}

export function readSettings(config: Config): Settings {
  return {
    model: config.read("model", z.string()),
    effort: config.read("effort", effort),
    providers: config.read("providers", z.record(z.string(), provider)) ?? {},
  };
}

export function isBaseUrl(text: string): boolean {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return false;
  return !(url.username || url.password || url.search || url.hash);
}

export function fitsHeader(value: string): boolean {
  return /^[\x20-\x7e]*$/.test(value);
}
