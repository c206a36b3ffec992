// The settings of this family: `model`, `effort` and `[providers.NAME]`.
import * as v from "valibot";
import type { Config } from "../../contracts/index.ts";
import { tableOf, wordOf } from "../../render/settings.ts";
import { EFFORTS, type Effort } from "../wire/parameters.ts";

const effort = wordOf(EFFORTS);
const dollars = v.pipe(v.number(), v.minValue(0));

/** What can be set for all of a provider's models, and again for one of them. */
const tuning = {
  context_window: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  max_output_tokens: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  effort: v.optional(effort),
  price: v.optional(
    v.strictObject({
      input: dollars,
      output: dollars,
      cache_read: v.optional(dollars),
      cache_write: v.optional(dollars),
    }),
  ),
  extra_body: v.optional(tableOf(v.unknown())),
};

const URL_RULE = 'expected a URL such as "http://127.0.0.1:8080/v1", with no password or query';
const VARIABLE_RULE = "expected the name of an environment variable, not the key itself";
const variable = v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, VARIABLE_RULE));

const provider = v.strictObject({
  api: v.optional(v.string()),
  base_url: v.optional(v.pipe(v.string(), v.check(isBaseUrl, URL_RULE))),
  api_key_env: v.optional(variable),
  headers: v.optional(
    v.pipe(
      tableOf(v.pipe(v.string(), v.check(fitsHeader, "expected one line of ASCII"))),
      v.check(
        (table) => Object.keys(table).every((name) => /^[\w!#$%&'*+.^`|~-]+$/.test(name)),
        "expected the names of HTTP headers",
      ),
    ),
  ),
  timeout_seconds: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(86_400))),
  ...tuning,
  models: v.optional(tableOf(v.strictObject(tuning))),
});

export type ProviderSettings = v.InferOutput<typeof provider>;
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
    model: config.read("model", v.string()),
    effort: config.read("effort", effort),
    providers: config.read("providers", tableOf(provider)) ?? {},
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
