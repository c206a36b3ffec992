// What is known of a model when neither the user nor its endpoint says.

import type { Price } from "./settings.ts";

export interface KnownModel {
  /** The largest prompt, where that is less than the window; else the window. */
  window: number;
  /** A limit on the reply that the model takes. */
  output?: number;
}

/** By family, on the low side: too small a window only compacts early. The first match counts. */
const FAMILIES: readonly [RegExp, KnownModel][] = [
  [/^claude-3/, { window: 200_000 }],
  [/^claude-[a-z]+-[5-9]/, { window: 1_000_000, output: 32_000 }],
  [/^claude-/, { window: 200_000, output: 32_000 }],
  [/^gpt-4\.1/, { window: 1_047_576 }],
  // Later ones take more, at twice the price.
  [/^gpt-[56](?!.*chat)/, { window: 272_000 }],
  [/^o[134](?!-(mini-2024|preview))/, { window: 200_000 }],
  [/^gemini-/, { window: 1_048_576 }],
  [/^deepseek-v4/, { window: 1_000_000 }],
];

export function knownModel(name: string): KnownModel | undefined {
  const bare = name.slice(name.lastIndexOf("/") + 1);
  return FAMILIES.find(([pattern]) => pattern.test(bare))?.[1];
}

type ListPrice = [
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  upTo?: number,
];

/** From the vendors' own pages, December 2026. `upTo` is the largest prompt that a price is for. */
const PRICES: Readonly<Record<string, ListPrice>> = {
  "anthropic/claude-fable-5-1": [10, 50, 0.25, 12.5],
  "anthropic/claude-fable-5": [10, 50, 1, 12.5],
  "anthropic/claude-opus-5-5": [4, 20, 0.2, 5],
  "anthropic/claude-opus-5": [5, 25, 0.5, 6.25],
  "anthropic/claude-opus-4-8": [5, 25, 0.5, 6.25],
  "anthropic/claude-sonnet-5": [2, 10, 0.2, 2.5],
  "openai/gpt-6.2-sol": [2, 10, 0.1, 2.5, 272_000],
  "openai/gpt-6-sol": [2, 10, 0.2, 2.5, 272_000],
};

/** By exact name only: a newer model of the same family may cost anything. */
export function listPrice(model: string, promptTokens: number): Price | undefined {
  const price = PRICES[model];
  if (!price) return undefined;
  const [input, output, cache_read, cache_write, upTo = Infinity] = price;
  return promptTokens <= upTo ? { input, output, cache_read, cache_write } : undefined;
}
