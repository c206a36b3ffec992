// `skein serve` from the compiled binary, and a client for it.
import { createParser } from "eventsource-parser";
import { type RunOptions, until, type World } from "./world.ts";

export const TOKEN = "made-up-token-0123456789";

export interface CallOptions {
  /** A string is sent as it is. */
  body?: object | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export type TestServer = Awaited<ReturnType<typeof serve>>;

/** On a free loopback port. It ends with its world. */
export async function serve(w: World, flags: string[] = [], options: RunOptions = {}) {
  const env = { SKEIN_TOKEN: TOKEN, ...options.env };
  const running = w.spawn(["serve", "--json", "--port", "0", ...flags], { ...options, env });
  await until(() => running.output.stdout.endsWith("\n") || running.child.exitCode !== null);
  const { url, link, token = TOKEN } = JSON.parse(running.output.stdout);
  if (!url) throw new Error(`The server did not start: ${running.output.stdout}`);
  return { ...running, link, token, ...client(url, token) };
}

export function client(url: string, token = TOKEN) {
  const request = (method: string, path: string, { body, headers, signal }: CallOptions = {}) =>
    fetch(url + path, {
      method,
      signal,
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });

  async function call(method: string, path: string, body?: object | string) {
    const response = await request(method, path, { body });
    return { status: response.status, body: await response.json() };
  }

  async function stream(method: string, path: string, options: CallOptions = {}) {
    const leave = new AbortController();
    const response = await request(method, path, { ...options, signal: leave.signal });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return { ...readEvents(response, leave.signal), close: () => leave.abort() };
  }

  const start = (id: string, prompt: string, more: object = {}) =>
    stream("POST", `/v1/sessions/${id}/turns`, { body: { prompt, ...more } });

  return {
    url,
    request,
    call,
    get: async (path: string) => (await call("GET", path)).body,
    create: async (body: object = {}): Promise<string> =>
      (await call("POST", "/v1/sessions", body)).body.id,
    /** Starts a turn, and gives its stream. */
    start,
    /** Runs a turn, and gives its events. */
    turn: async (...args: Parameters<typeof start>) => (await start(...args)).done,
    follow: (id: string, headers?: Record<string, string>, query = "") =>
      stream("GET", `/v1/sessions/${id}/events${query}`, { headers }),
  };
}

/** Collects a stream's events as they come. */
export function readEvents(response: Response, left?: AbortSignal) {
  const events = [];
  const ids: number[] = [];
  const comments: string[] = [];
  const parser = createParser({
    onEvent({ id, data }) {
      if (id !== undefined) ids.push(Number(id));
      events.push(JSON.parse(data));
    },
    onComment: (comment) => comments.push(comment),
  });
  const read = async () => {
    const decoder = new TextDecoder();
    for await (const bytes of response.body) parser.feed(decoder.decode(bytes, { stream: true }));
    return events;
  };
  const done = read().catch((error) => {
    if (left?.aborted) return events;
    throw error;
  });
  // A stream that nobody awaits is cut when its world ends.
  done.catch(() => undefined);
  const sees = (wanted: object) =>
    until(
      () => events.find((event) => Bun.deepMatch(wanted, event)),
      `the event ${JSON.stringify(wanted)}`,
    );
  return { events, ids, comments, done, sees };
}
