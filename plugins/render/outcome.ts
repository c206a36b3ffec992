import type { Look, Outcome } from "../contracts/index.ts";
import { inert } from "./text.ts";

/** For readers that are not a screen. */
export const PLAIN: Look = { columns: Infinity, color: false };

/** What a command has to show, safe for a terminal. */
export function showOutcome(outcome: Outcome, look: Look): string {
  return outcome.view?.(look) ?? inert(outcome.text ?? "");
}
