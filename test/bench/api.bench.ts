// The control API under load: many sessions' turns at once, each watched by several streams.
// Options: --at-once 100, --streams 500, --turns 10000.
import { createParser } from "eventsource-parser";
import { fakeModel } from "../support/fake-model.ts";
import { serve } from "../support/server.ts";
import { until, world } from "../support/world.ts";
import { option, percentile, report } from "./measure.ts";

// Bun's own client would queue every request past its 256th, and reads this only at its start.
if (!process.env.BUN_CONFIG_MAX_HTTP_REQUESTS) {
  const env = { ...process.env, BUN_CONFIG_MAX_HTTP_REQUESTS: "10000" };
  process.execve(process.execPath, process.argv, env);
}

const SESSIONS = Number(option("at-once") ?? 100);
const STREAMS = Math.ceil(Number(option("streams") ?? 500) / SESSIONS);
const ROUNDS = Math.ceil(Number(option("turns") ?? 10_000) / SESSIONS);
/** Then each session gives way to a new one, so that memory shows leaks and not longer contexts. */
const TURNS_PER_SESSION = 10;
const REPLY = Array.from({ length: 10 }, () => "A few words of a streamed reply. ");

// Each round's replies wait until all its requests are in, so the turns do run at once.
let round = Promise.withResolvers<void>();
using model = fakeModel(async () => {
  const { promise, resolve } = round;
  if (model.requests.length === SESSIONS) resolve();
  await promise;
  return { text: REPLY };
});
using w = world({ model });
const server = await serve(w);

/** Counts what a stream brings, and keeps none of it. */
async function watch(id: string) {
  const leave = new AbortController();
  const seen = { seq: 0, outOfOrder: 0, results: 0, characters: 0, close: () => leave.abort() };
  const parser = createParser({
    onEvent({ id, data }) {
      if (id !== undefined) {
        if (Number(id) !== seen.seq + 1) seen.outOfOrder += 1;
        seen.seq = Number(id);
        return;
      }
      const event = JSON.parse(data);
      if (event.type === "delta") seen.characters += event.text.length;
      if (event.type === "result") seen.results += 1;
    },
  });
  const { body } = await server.request("GET", `/v1/sessions/${id}/events`, {
    signal: leave.signal,
  });
  const decoder = new TextDecoder();
  const write = (bytes: Uint8Array) => parser.feed(decoder.decode(bytes, { stream: true }));
  body.pipeTo(new WritableStream({ write })).catch(() => undefined);
  return seen;
}

async function memory(field: "VmRSS" | "VmHWM") {
  const status = await Bun.file(`/proc/${server.child.pid}/status`).text();
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
}

const times = <T>(count: number, make: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, make));
const samples: number[] = [];
let [failed, faulty] = [0, 0];
const started = performance.now();
for (let done = 0; done < ROUNDS; done += TURNS_PER_SESSION) {
  const turns = Math.min(TURNS_PER_SESSION, ROUNDS - done);
  const sessions = await times(SESSIONS, async () => {
    const id = await server.create();
    return { id, streams: await times(STREAMS, () => watch(id)) };
  });
  for (let turn = 0; turn < turns; turn++) {
    round = Promise.withResolvers();
    model.requests.length = 0;
    const ends = await Promise.all(sessions.map(({ id }) => server.turn(id, `Prompt ${turn}`)));
    failed += ends.filter((events) => events.at(-1)?.status !== "ok").length;
    samples.push(await memory("VmRSS"));
  }
  for (const { id, streams } of sessions) {
    await until(() => streams.every(({ results }) => results === turns));
    const entries = w.entries(id).length;
    for (const { seq, outOfOrder, characters, close } of streams) {
      if (seq !== entries || outOfOrder > 0 || characters !== turns * REPLY.join("").length)
        faulty += 1;
      close();
    }
  }
}
const seconds = (performance.now() - started) / 1000;
const peak = await memory("VmHWM");
server.child.kill("SIGTERM");
await server.done;

const turns = ROUNDS * SESSIONS;
/** The median over one fifth of the run. The first is left out as warm-up. */
const fifth = (nth: number) =>
  percentile(samples.slice(((nth - 1) * ROUNDS) / 5, (nth * ROUNDS) / 5), 50);
console.log(
  `${turns} turns, ${SESSIONS} at once, with ${STREAMS * SESSIONS} streams beside their own`,
);
report("Turns that failed", failed, "", { atMost: 0 });
report("Streams that lost, repeated or reordered an event", faulty, "", { atMost: 0 });
report("Peak memory", peak, "MiB", { atMost: 300 });
report("Memory in the second fifth of the run", fifth(2), "MiB");
report("Memory in the last fifth", fifth(5), "MiB");
report("Growth between them", fifth(5) / fifth(2), "times", { atMost: 1.1 });
report("Turns a second", turns / seconds);
report(
  "Server CPU time per turn",
  Number(server.child.resourceUsage()?.cpuTime.total) / 1000 / turns,
  "ms",
);
