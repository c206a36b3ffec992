import type { ToolCall } from "../../core/index.ts";

/** The arguments that say most about a call, in order. */
const TELLING = ["command", "pattern", "query", "path", "prompt", "content", "action"];

/** What a call is about, such as its command or path. Raw text: the caller makes it inert. */
export function subjectOf(call: Pick<ToolCall, "arguments">): string {
  const telling = TELLING.map((key) => call.arguments[key]).find(
    (value) => typeof value === "string",
  );
  if (telling !== undefined) return telling;
  return Object.keys(call.arguments).length > 0 ? JSON.stringify(call.arguments) : "";
}
