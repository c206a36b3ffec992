import type { JsonObject, Model } from "../../../core/index.ts";

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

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
