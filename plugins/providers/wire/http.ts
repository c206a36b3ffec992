// One HTTP exchange with a provider. Credentials join the request here, after it was recorded.
import { ProviderError } from "../../../core/index.ts";
import type { Endpoint } from "../../contracts/index.ts";

/** Far above the longest reply of any model, with its framing. */
const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_LENGTH = 64 * 1024;

export interface Call {
  endpoint: Endpoint;
  /** For messages. */
  model?: string;
  /** What follows the base URL. */
  path: string;
  headers: Record<string, string>;
  /** JSON to post. Without it the request is a GET. */
  body?: string;
  signal?: AbortSignal;
}

/** The base URLs that have answered in this process. */
const reached = new Set<string | undefined>();

/** The text of a successful response, as it arrives. Any failure is a `ProviderError`. */
export async function* exchange(call: Call): AsyncGenerator<string> {
  const { endpoint, signal } = call;
  const hangUp = new AbortController();
  const silence = setTimeout(() => hangUp.abort(), endpoint.timeout_seconds * 1000);
  try {
    const response = await send(call, AbortSignal.any([hangUp.signal, signal ?? hangUp.signal]));
    reached.add(endpoint.base_url);
    const decoder = new TextDecoder();
    let size = 0;
    let refusal = "";
    for await (const bytes of response.body ?? []) {
      silence.refresh();
      size += bytes.length;
      if (size > MAX_RESPONSE_BYTES) throw (await failures()).tooLong(call, MAX_RESPONSE_BYTES);
      const text = decoder.decode(bytes, { stream: true });
      if (response.ok) yield text;
      else refusal += text;
      if (refusal.length > MAX_ERROR_LENGTH) break;
    }
    if (!response.ok) throw (await failures()).refused(call, response, refusal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ProviderError) throw error;
    if (hangUp.signal.aborted) throw (await failures()).stalled(call);
    throw (await failures()).unreachable(call, error, reached.has(endpoint.base_url));
  } finally {
    clearTimeout(silence);
    hangUp.abort();
  }
}

function failures(): Promise<typeof import("./failures.ts")> {
  return import("./failures.ts");
}

function send({ endpoint, path, headers, body }: Call, signal: AbortSignal): Promise<Response> {
  const url = `${endpoint.base_url}${path}`;
  const options = {
    method: body === undefined ? "GET" : "POST",
    headers: {
      ...(body === undefined ? {} : { "content-type": "application/json" }),
      "user-agent": "skein",
      ...headers,
      ...endpoint.headers,
    },
    body,
    signal,
    // Following one would carry the key and the conversation to a server that nobody configured.
    redirect: "manual" as const,
    // llama.cpp closes a connection that it has offered to keep. Only TLS makes reuse worth it.
    keepalive: url.startsWith("https:"),
    // Bun's own five minutes would cut `timeout_seconds` short.
    timeout: false,
  };
  return fetch(url, options);
}
