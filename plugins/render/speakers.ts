import type { Message } from "../../core/index.ts";

/** What a search hit's author is called, on every surface. */
export const SPEAKERS: Record<Message["role"], string> = {
  user: "you",
  assistant: "assistant",
  tool_result: "tool",
};
