// A turn on PostgreSQL beside one on files, and many processes contending through a crash.
import { EXECUTABLE } from "../../build/compile.ts";
import { fakeModel } from "../support/fake-model.ts";
import { noPostgres, postgres } from "../support/postgres.ts";
import { jsonLines, until, world } from "../support/world.ts";
import { compare, option, report } from "./measure.ts";

const PROCESSES = 20;
const SESSIONS = 5;
const TURNS_EACH = Number(option("turns") ?? 10);

if (noPostgres) process.exit(0);
await using server = await postgres();
using model = fakeModel(({ messages }) => `Answer to ${messages.at(-1)?.text.split("\n").at(-1)}`);
using w = world({ model });

const turn = (SKEIN_STORAGE_URL?: string) => ({
  command: [EXECUTABLE, "-p", "hi"],
  cwd: w.workspace,
  env: { ...w.env, SKEIN_STORAGE_URL },
});
const { files, database } = await compare({
  files: turn(),
  database: turn(await server.database()),
});
report("A headless turn on files", files.wall, "ms");
report("A headless turn on PostgreSQL", database.wall, "ms");
report("  against files", database.wall / files.wall, "times", { atMost: 2 });
report("  the same, in skein's own CPU time", database.cpu / files.cpu, "times");

const env = { SKEIN_STORAGE_URL: await server.database() };
/** Every entry that a process announced, and so had been told was durable. */
const acknowledged: { id: string; entry: { seq: number } }[] = [];
const statuses: string[] = [];
const finished = () => statuses.filter((status) => status === "ok").length;

async function contend(worker: number) {
  for (let done = 0, attempt = 0; done < TURNS_EACH; attempt++) {
    const id = `s${(worker + attempt) % SESSIONS}`;
    const args = ["--json", "--session-id", id, "-p", `${worker}.${attempt}`];
    const events = jsonLines((await w.run(args, { env })).stdout);
    for (const entry of events) if (entry.type === "message") acknowledged.push({ id, entry });
    const { status } = events.at(-1);
    statuses.push(status);
    if (status === "ok") done += 1;
    else await Bun.sleep(Math.random() * 200);
  }
}

async function crash() {
  while (finished() < (PROCESSES * TURNS_EACH) / 2) await Bun.sleep(10);
  const requests = model.requests.length;
  await until(() => model.requests.length > requests);
  await server.stop();
  await server.start();
}

await Promise.all([crash(), ...Array.from({ length: PROCESSES }, (_, worker) => contend(worker))]);
await w.run(["storage", "copy", "--to", "files"], { env });

const ids = Array.from({ length: SESSIONS }, (_, at) => `s${at}`);
const records = new Map(ids.map((id) => [id, w.entries(id)]));
const lost = acknowledged.filter(
  ({ id, entry }) => !Bun.deepEquals(records.get(id)?.[entry.seq - 1], entry),
);
const interleaved = [...records.values()].flatMap((entries) => {
  const said = entries.filter(({ type }) => type === "message").map(({ message }) => message);
  const answers = (at: number) =>
    said[at].content[0].text === `Answer to ${said[at - 1].content[0].text}`;
  return said.filter(({ role }, at) => role === "assistant" && !answers(at));
});
const checks = await Promise.all(ids.map((id) => w.json(["session", "verify", id], { env })));
const tally = (status: string) => statuses.filter((each) => each === status).length;
report(`Turns by ${PROCESSES} processes on ${SESSIONS} sessions`, finished());
report("  refused as busy", tally("busy"));
report("  failed by the crash", tally("error"), "", { atLeast: 1 });
report("  messages acknowledged", acknowledged.length, "", { atLeast: 2 * finished() });
report("  of those, lost", lost.length, "", { atMost: 0 });
report("  answers that do not follow their prompt", interleaved.length, "", { atMost: 0 });
report("  problems that verify finds", checks.flatMap(({ problems }) => problems).length, "", {
  atMost: 0,
});
