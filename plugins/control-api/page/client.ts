// Calls to the server.
import { createParser } from "eventsource-parser";
import type { Shape, StreamEvent } from "./shapes.ts";

/** Storage belongs to one port, where a cookie would go to every server on this host. */
const TOKEN = "token";
const RETRY_MS = 1_000;

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function keepToken(token: string): void {
  localStorage.setItem(TOKEN, token);
}

export function hasToken(): boolean {
  return localStorage.getItem(TOKEN) !== null;
}

export interface Options {
  method?: "POST" | "PATCH" | "DELETE";
  body?: object;
  signal?: AbortSignal;
}

/** Throws a `Refusal` unless it succeeds. A refused token also fires `signed-out` on the window. */
export async function request(path: string, options: Options = {}): Promise<Response> {
  const { body, method = body ? "POST" : "GET", signal } = options;
  const token = localStorage.getItem(TOKEN);
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal }).catch(
    () => {
      signal?.throwIfAborted();
      throw new Refusal("offline", "The server does not answer. Is skein still running?");
    },
  );
  if (response.ok) return response;
  if (
    response.status === 401 &&
    path.startsWith("/page/") &&
    token === localStorage.getItem(TOKEN)
  ) {
    localStorage.removeItem(TOKEN);
    dispatchEvent(new Event("signed-out"));
  }
  const { error }: Shape<"Failure"> = await response.json();
  throw new Refusal(error.code, error.message);
}

export async function json<T>(path: string, options?: Options): Promise<T> {
  return (await request(path, options)).json();
}

export function sessionPath(id: string, rest = ""): string {
  return `/page/sessions/${encodeURIComponent(id)}${rest}`;
}

export interface Listener {
  onEvent(event: StreamEvent): void;
  onConnection(connected: boolean): void;
}

/** Follows a session until `signal` aborts, going on after the last entry whenever the line drops. */
export async function follow(
  id: string,
  after: number,
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  let last = after;
  const parser = createParser({
    onEvent({ id: seq, data }) {
      if (seq) last = Number(seq);
      if (!signal.aborted) listener.onEvent(JSON.parse(data));
    },
  });
  while (!signal.aborted) {
    try {
      const { body } = await request(sessionPath(id, `/events?after=${last}`), {
        signal,
      });
      listener.onConnection(true);
      parser.reset();
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (
        let next = await reader?.read();
        next?.value !== undefined;
        next = await reader?.read()
      ) {
        parser.feed(next.value);
      }
    } catch (error) {
      const code = error instanceof Refusal ? error.code : undefined;
      if (code === "not_found" || code === "usage") return listener.onEvent({ type: "deleted" });
      if (code === "unauthorized") return;
    }
    if (signal.aborted) return;
    listener.onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
