import type { JsonObject, Model } from "../../../core/index.ts";

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** For the models that take a number of tokens to think in, and no effort. */
export const THINKING_BUDGETS: Readonly<Record<Effort, number>> = {
  none: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
  max: 24_576,
};

/** `Model.parameters`: all that a built-in `encode` knows beyond the conversation. It is recorded. */
export type Parameters = {
  max_output_tokens?: number;
  effort?: Effort;
  /** Set when the server is that vendor's own, and so takes or needs more than the common API. */
  vendor?: "openai" | "openrouter" | "deepseek";
  /** Ollama's context window. */
  num_ctx?: number;
  /** The user's additions to the body. */
  extra_body?: JsonObject;
};

export function parametersOf(model: Model): Parameters {
  return model.parameters as Parameters;
}
