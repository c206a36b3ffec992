// What a long stream costs: a reply of 5,000 chunks against a reply of one, on every API.
import { EXECUTABLE } from "../../build/compile.ts";
import { APIS } from "../plugins/providers/rig.ts";
import { fakeModel } from "../support/fake-model.ts";
import { world } from "../support/world.ts";
import { bareRequest } from "./bare.ts";
import { compare, report, timeOnce } from "./measure.ts";

const CHUNKS = 5000;
const nextTick = () => new Promise((resolve) => setImmediate(resolve));

for (const api of APIS) {
  // The server flushes after each chunk, so none waits to be sent with the next.
  const stream = (pause) => Array.from({ length: CHUNKS }, () => ["word ", pause]).flat();
  const replies = {
    one: () => "word",
    burst: () => Array(CHUNKS).fill("word "),
    many: () => stream(nextTick),
    slow: () => stream(() => Bun.sleep(1)),
  };
  using model = fakeModel(({ messages }) => ({ text: replies[messages[1].text]() }));
  using w = world({ model, api, provider: "context_window = 100000" });
  const run = (...args: string[]) => ({
    command: [EXECUTABLE, ...args],
    cwd: w.workspace,
    env: w.env,
  });
  const times = await compare(
    {
      one: run("-p", "one"),
      burst: run("-p", "burst"),
      many: run("-p", "many"),
      json: run("--json", "-p", "many"),
    },
    9,
  );
  report(`${api}: CPU for 5,000 chunks at once, over one`, times.burst.cpu - times.one.cpu, "ms", {
    atMost: 40,
  });
  report(`${api}: the same with each flushed alone`, times.many.cpu - times.one.cpu, "ms", {
    atMost: 40,
  });
  report(`${api}: the same with --json`, times.json.cpu - times.one.cpu, "ms", { atMost: 40 });
  if (api !== "openai-chat") continue;
  const bare = bareRequest(w, model.url);
  const floor = await compare({ one: bare("one"), many: bare("many") }, 9);
  report(
    "A bare Bun request, which parses nothing: the same",
    floor.many.cpu - floor.one.cpu,
    "ms",
  );
  // Here the runtime wakes for every packet, which costs more than all that skein does with it.
  const slow = await timeOnce(run("-p", "slow"));
  report(`${api}: the same with 1 ms between chunks`, slow.cpu - times.one.cpu, "ms");
}
