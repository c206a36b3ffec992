// What is known of a model when neither the user nor its endpoint says.

export interface KnownModel {
  /** The largest prompt, where that is less than the window; else the window. */
  window: number;
  /** A limit on the reply that the model takes. */
  output?: number;
}

/** By family, on the low side: too small a window only compacts early. The first match counts. */
const FAMILIES: readonly [RegExp, KnownModel][] = [
  [/^claude-3/, { window: 200_000 }],
  [/^claude-/, { window: 200_000, output: 32_000 }],
  [/^gpt-4\.1/, { window: 1_047_576 }],
  [/^gpt-[56](?!.*chat)/, { window: 272_000 }],
  [/^o[134](?!-(mini-2024|preview))/, { window: 200_000 }],
  [/^gemini-/, { window: 1_048_576 }],
  [/^deepseek-v4/, { window: 1_000_000 }],
];

export function knownModel(name: string): KnownModel | undefined {
  const bare = name.slice(name.lastIndexOf("/") + 1);
  return FAMILIES.find(([pattern]) => pattern.test(bare))?.[1];
}
