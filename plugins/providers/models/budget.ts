// The arithmetic of a model: how much prompt fits, and what a call cost.
import type { Limits, Usage } from "../../../core/index.ts";
import type { Price } from "./settings.ts";

/** For a model of which nothing is known. An overflow corrects it. */
export const ASSUMED_WINDOW = 128_000;
const MAX_RESERVE = 32_000;

/** Some servers count the limit on the reply against the window, so all of it is set aside. */
export function limitsFor(window: number, maxOutput: number | undefined): Limits {
  const reserve = maxOutput ?? Math.min(window / 8, MAX_RESERVE);
  return { window, input: Math.floor(Math.max(window - reserve, window / 2)) };
}

/** Cached tokens with no price of their own cost what other input does. */
export function costOf(price: Price, usage: Usage): number {
  const { input_tokens, output_tokens, cache_read_tokens = 0, cache_write_tokens = 0 } = usage;
  const millionths =
    Math.max(0, input_tokens - cache_read_tokens - cache_write_tokens) * price.input +
    cache_read_tokens * (price.cache_read ?? price.input) +
    cache_write_tokens * (price.cache_write ?? price.input) +
    output_tokens * price.output;
  return millionths / 1e6;
}
