// Each limit from both sides, and input that is deep, huge or endless, under a cap on time and memory.
import { doesNotMatch, equal, match } from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { type FakeReply, fakeModel } from "../support/fake-model.ts";
import { serve } from "../support/server.ts";
import { type RunOptions, type WorldOptions, world } from "../support/world.ts";
import { capped, MIB } from "./capped.ts";
import { FULL } from "./trial.ts";

const TURN = [...FULL, "--session-id", "s", "-p", "hi"];
const ABYSS = 1_000_000;

const x = (length: number) => "x".repeat(length);
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
const chunk = (delta: string, end = "null") =>
  `data: {"choices":[{"delta":${delta},"finish_reason":${end}}]}\n\n`;

/** What a run tells the user, and what it last told the model. */
async function run(args: string[], options: WorldOptions & RunOptions, replies: FakeReply[] = []) {
  using model = fakeModel(replies);
  using w = world({ model, ...options });
  const { stdout, stderr } = await capped(w.spawn(args, options));
  return `${stdout}${stderr}${model.requests.at(-1)?.messages.at(-1)?.text ?? ""}`;
}

const call = (name: string, args: object | string, files = {}) =>
  run(TURN, { files }, [{ calls: [{ name, arguments: args }] }]);

const imported = (line: string) =>
  run(["import", "a.jsonl"], { files: { "a.jsonl": `{"role":"user","content":"hi"}\n${line}\n` } });

async function resumedWith(line: string) {
  using model = fakeModel();
  using w = world({ model });
  await w.run(TURN);
  appendFileSync(w.recordPath("s"), `${line}\n`);
  for (const args of [
    ["session", "export", "s"],
    ["session", "fork", "s"],
    ["search", "hi"],
    TURN,
  ]) {
    const { code, stderr } = await capped(w.spawn(args));
    equal(code, 0, stderr);
    if (args === TURN) return stderr;
  }
}

async function posted(body: string) {
  using model = fakeModel();
  using w = world({ model });
  const server = await serve(w);
  const ended = capped(server);
  const path = `/v1/sessions/${await server.create()}/turns`;
  const answer = await (await server.request("POST", path, { body })).text();
  server.child.kill();
  await ended;
  return answer;
}

async function endless(head: string, piece: string) {
  const bytes = Buffer.from(piece.repeat(Math.ceil(65_536 / piece.length)));
  async function* flood() {
    for (yield head; ; await new Promise(setImmediate)) yield bytes;
  }
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ method }) => new Response(method === "POST" ? flood() : "{}"),
  });
  return run(TURN, { model: { url: `${server.url}v1` } }).finally(() => server.stop(true));
}

/** The most that is allowed, what is said of one more, and how to try a size. */
const LIMITS: Record<string, [number, RegExp, (size: number) => Promise<string>]> = {
  "piped input": [64 * MIB, /limited to 64 MiB/, (n) => run(TURN, { stdin: x(n) })],
  "a line of the REPL": [
    64 * MIB,
    /limited to 64 MiB/,
    (n) => run(["--headless"], { stdin: x(n) }),
  ],
  "a tool's output": [
    64 * MIB,
    /passed 64 MiB/,
    (n) => call("bash", { command: `yes | head -c ${n}` }),
  ],
  "a line that is read": [64 * MIB, /over 64 MiB/, (n) => call("read", { path: "a" }, { a: x(n) })],
  "a file that is searched": [
    64 * MIB,
    /over 64 MiB/,
    (n) => call("grep", { pattern: "y" }, { a: x(n) }),
  ],
  "a file that is replaced": [
    64 * MIB,
    /64 MiB limit/,
    (n) => call("write", { path: "a", content: "" }, { a: Buffer.alloc(n, `${x(7)}\n`) }),
  ],
  "a command": [
    128 * 1024 - 1,
    /limited to 128 KiB/,
    (n) => call("bash", { command: ": ".padEnd(n, "x") }),
  ],
  "a note": [4_000, /holds 4000/, (n) => call("note", { content: x(n) })],
  "a call's nesting": [100, /did not run/, (n) => call("read", nested(n))],
  "the calls of a reply": [
    1_000,
    /over 1,000 tool calls/,
    (n) => run(TURN, {}, [{ calls: Array(n).fill({ name: "none" }) }]),
  ],
  instructions: [40_000, /40,?000/, (n) => run(TURN, { files: { "AGENTS.md": x(n) } })],
  "a script": [
    16 * MIB,
    /16 MiB/,
    (n) =>
      run(["-m", "scripted/a.json", "-p", "hi"], { files: { "a.json": '["hello"]'.padEnd(n) } }),
  ],
  "a settings file": [
    MIB,
    /limited to 1 MiB/,
    (n) => run(TURN, { model: undefined, config: "#".repeat(n) }),
  ],
  "a setting's nesting": [
    100,
    /nested 100 deep/,
    (n) => run(TURN, { provider: `extra_body${".a".repeat(n - 3)} = 1` }),
  ],
  "a query": [2_000, /longer than 2,000/, (n) => run(["search", x(n)], {})],
  "an entry's nesting": [1_000, /is damaged/, (n) => resumedWith(stateLine(nested(n - 1)))],
  "a request's body": [16 * MIB, /limited to 16 MiB/, (n) => posted(`{"prompt":"${x(n - 13)}"}`)],
  "an imported call's nesting": [100, /nested over 100/, (n) => imported(callLine(nested(n)))],
  "an imported line, less its end": [
    128 * MIB - 1,
    /over 128 MiB/,
    (n) => imported('{"role":"assistant","content":"hello"}'.padEnd(n)),
  ],
};

const stateLine = (value: string) =>
  `{"seq":99,"at":"2026-01-01T00:00:00Z","type":"state","key":"deep","value":${value}}`;
const callLine = (input: string) =>
  `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read","input":${input}}]}`;

/** What must be said of an input that is far past every limit. */
const EXTREMES: Record<string, [RegExp, () => Promise<string>]> = {
  "a bottomless entry": [/is damaged/, () => resumedWith(stateLine(nested(ABYSS)))],
  "a bottomless call": [/did not run/, () => call("read", nested(ABYSS))],
  "a bottomless event": [
    /nested over 100 deep/,
    () => run(TURN, {}, [{ raw: chunk(`{"reasoning_details":[${nested(ABYSS)}]}`, '"stop"') }]),
  ],
  "a bottomless import": [/nested over 100/, () => imported(callLine(nested(ABYSS)))],
  "a bottomless body": [/expected string/, () => posted(`{"prompt":${nested(ABYSS)}}`)],
  "a bottomless setting": [
    /nested 100 deep/,
    () => run(TURN, { provider: `a = ${"[".repeat(ABYSS)}` }),
  ],
  "a huge line in a record": [/is damaged/, () => resumedWith(x(64 * MIB))],
  "an edit that multiplies a file": [
    /64 MiB limit/,
    () =>
      call(
        "edit",
        { path: "a", old_text: "x", new_text: "y".repeat(5_000), replace_all: true },
        { a: x(MIB) },
      ),
  ],
  "an edit that misses among millions of lines": [
    /was not found/,
    () => call("edit", { path: "a", old_text: "x", new_text: "y" }, { a: "\n".repeat(64 * MIB) }),
  ],
  "an edit of millions of places on one line": [
    /\+y/,
    () =>
      call(
        "edit",
        { path: "a", old_text: "x", new_text: "y\n", replace_all: true },
        { a: x(2 * MIB) },
      ),
  ],
  "a command that never stops printing": [/passed 64 MiB/, () => call("bash", { command: "yes" })],
  "an endless line": [/passed 16 MiB/, () => endless("data: ", "x")],
  "endless arguments": [
    /passed 16 MiB/,
    () =>
      endless(
        "\n",
        chunk(`{"tool_calls":[{"function":{"name":"write","arguments":"${x(1_000)}"}}]}`),
      ),
  ],
  "endless calls": [
    /over 1,000 tool calls/,
    () => endless("\n", chunk('{"tool_calls":[{"function":{"name":"read","arguments":"{}"}}]}')),
  ],
};

export async function limits() {
  const named = (name: string, said: Promise<string>) =>
    said.catch((cause) => Promise.reject(new Error(`${name}: ${cause.message}`)));
  for (const [name, [most, refusal, attempt]] of Object.entries(LIMITS)) {
    doesNotMatch(await named(name, attempt(most)), refusal, `${name}: ${most} was refused`);
    match(await named(name, attempt(most + 1)), refusal, `${name}: ${most + 1} was not refused`);
  }
  for (const [name, [expected, attempt]] of Object.entries(EXTREMES)) {
    match(await named(name, attempt()), expected, `${name}: no clear word of it`);
  }
  return `${Object.keys(LIMITS).length} limits from both sides, and ${Object.keys(EXTREMES).length} extremes`;
}
