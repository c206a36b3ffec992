// From skein's messages to the AI SDK's, and from its stream back.
import { APICallError, jsonSchema, type LanguageModel, type ModelMessage, streamText } from "ai";
import {
  type Adapter,
  callsOf,
  type Message,
  type Model,
  type ModelRequest,
  ProviderError,
  type ReplyBlock,
  textOf,
} from "skein/plugin";

export function wrap(modelFor: (model: Model) => LanguageModel): Adapter {
  return {
    version: 1,
    // The SDK hides the bytes that it sends, so the record vouches for what it was given.
    encode: (request) => JSON.stringify(request),
    async stream({ body, model, purpose, signal, onDelta }) {
      const { system, messages, tools }: ModelRequest = JSON.parse(body);
      const result = streamText({
        model: modelFor(model),
        instructions: system || undefined,
        messages: messages.map(convert),
        // With no `execute`, a call comes back to skein, which guards, runs and records it.
        tools: Object.fromEntries(
          tools.map(({ name, description, parameters }) => [
            name,
            { description, inputSchema: jsonSchema(parameters) },
          ]),
        ),
        headers: { "x-skein-purpose": purpose },
        abortSignal: signal,
        // skein retries, and errors are taken from the stream.
        maxRetries: 0,
        onError: () => undefined,
      });
      const calls: ReplyBlock[] = [];
      for await (const part of result.stream) {
        if (part.type === "text-delta") onDelta({ kind: "text", text: part.text });
        if (part.type === "reasoning-delta") onDelta({ kind: "reasoning", text: part.text });
        if (part.type === "error") throw failure(part.error);
        if (part.type !== "tool-call") continue;
        const input = part.invalid
          ? { malformed: String(part.input) }
          : { arguments: { ...part.input } };
        calls.push({
          type: "tool_call",
          id: part.toolCallId,
          name: part.toolName,
          arguments: {},
          ...input,
        });
      }
      const [text, reason, usage] = await Promise.all([
        result.text,
        result.finishReason,
        result.usage,
      ]);
      const { inputTokens: input_tokens, outputTokens: output_tokens = 0 } = usage;
      return {
        content: text ? [{ type: "text", text }, ...calls] : calls,
        stop: reason === "length" ? "length" : calls.length > 0 ? "tool_calls" : "end",
        usage: input_tokens === undefined ? undefined : { input_tokens, output_tokens },
      };
    },
  };
}

/** Text and calls only. Images and reasoning would be mapped here too. */
function convert(message: Message): ModelMessage {
  const text = textOf(message);
  if (message.role === "user") return { role: "user", content: text };
  if (message.role === "tool_result") {
    const { call_id: toolCallId, name: toolName, is_error } = message;
    const output = { type: is_error ? "error-text" : "text", value: text } as const;
    return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
  }
  const calls = callsOf(message).map(
    ({ id, name, arguments: input }) =>
      ({ type: "tool-call", toolCallId: id, toolName: name, input }) as const,
  );
  return { role: "assistant", content: text ? [{ type: "text", text }, ...calls] : calls };
}

function failure(error: unknown): ProviderError {
  const passing = APICallError.isInstance(error) && error.isRetryable;
  return new ProviderError(passing ? "transient" : "fatal", String(error));
}
