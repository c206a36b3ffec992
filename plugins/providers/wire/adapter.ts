// Makes an adapter of a dialect: writes its body, sends it, and reads the stream that answers.
import { createParser } from "eventsource-parser";
import {
  type Adapter,
  type JsonObject,
  type Model,
  type Outgoing,
  ProviderError,
  type Reply,
} from "../../../core/index.ts";
import type { Endpoint } from "../../contracts/index.ts";
import type { Dialect } from "./dialects.ts";
import { exchange } from "./http.ts";
import { parametersOf } from "./parameters.ts";
import { parseObject, ReplyBuilder } from "./reply.ts";

export interface Wiring {
  endpointOf(provider: string): Endpoint;
  /** Told before the error is thrown, so that whoever catches it finds the limits corrected. */
  onOverflow(model: Model, window: number): void;
}

export function httpAdapter(dialect: Dialect, { endpointOf, onOverflow }: Wiring): Adapter {
  return {
    version: dialect.version,
    encode: (request) =>
      serialise(merge(dialect.encode(request), parametersOf(request.model).extra_body ?? {})),
    async stream(outgoing) {
      try {
        return await stream(dialect, endpointOf(outgoing.model.provider), outgoing);
      } catch (error) {
        const window = error instanceof ProviderError ? error.hints.window : undefined;
        if (window) onOverflow(outgoing.model, window);
        throw error;
      }
    },
  };
}

function merge(body: unknown, extra: unknown): unknown {
  if (!isObject(body) || !isObject(extra)) return extra;
  const added = Object.entries(extra).map(([key, value]) => [key, merge(body[key], value)]);
  return { ...body, ...Object.fromEntries(added) };
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Providers refuse half of a surrogate pair, which is all that `JSON.stringify` writes as `\ud…`. */
function serialise(body: unknown): string {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(body, (_, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

async function stream(dialect: Dialect, endpoint: Endpoint, outgoing: Outgoing): Promise<Reply> {
  const { body, model, purpose, signal, onDelta } = outgoing;
  const reply = new ReplyBuilder();
  const decode = dialect.decoder(reply) as (event: JsonObject) => void;
  /** What came that was no event: a bare error, or a page from something that is no model. */
  let stray = "";
  const take = (data: string): void => {
    if (reply.closed || reply.error || data.trim() === "") return;
    if (data === "[DONE]") {
      reply.closed = true;
      return;
    }
    const event = parseObject(data);
    if (event?.error) reply.error = event;
    else if (event) decodeSafely(event);
    else stray += `${data}\n`;
  };
  const decodeSafely = (event: JsonObject): void => {
    try {
      decode(event);
    } catch {
      // Events are trusted to have the API's shape, for checking each would cost more than reading it.
      reply.error = { type: "invalid_event", message: `Its reply is not in the ${model.api} API` };
    }
  };
  const feed = dialect.lines
    ? lineFeeder(take)
    : eventFeeder(take, (line) => (stray += `${line}\n`));

  const headers = { ...dialect.headers(endpoint.api_key), "x-skein-purpose": purpose };
  const call = { endpoint, model: model.name, path: dialect.path(model), headers, body, signal };
  for await (const text of exchange(call)) {
    feed(text);
    for (const delta of reply.takeDeltas()) onDelta(delta);
    if (reply.closed || reply.error) break;
  }
  // Some servers end without a last blank line, and some answer with one document, not a stream.
  feed("\n\n");
  if (!reply.stop && parseObject(stray)) take(stray);
  for (const delta of reply.takeDeltas()) onDelta(delta);

  const whole = reply.error ? undefined : reply.finish();
  if (whole) return whole;
  throw (await import("./failures.ts")).brokenStream(call, reply.error, stray);
}

function eventFeeder(
  take: (data: string) => void,
  skip: (line: string) => void,
): (text: string) => void {
  const parser = createParser({
    onEvent: ({ data }) => take(data),
    onError: ({ line = "" }) => skip(line),
  });
  return (text) => parser.feed(text);
}

function lineFeeder(take: (line: string) => void): (text: string) => void {
  let open = "";
  return (text) => {
    const lines = text.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const line of lines) take(line);
  };
}
