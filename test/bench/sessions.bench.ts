// What 10,000 sessions cost a listing, a `--continue` and a rebuild, each as a whole process.
import { EXECUTABLE } from "../../build/compile.ts";
import { fakeModel } from "../support/fake-model.ts";
import { type World, world } from "../support/world.ts";
import { compare, peakMemory, report, timeOnce } from "./measure.ts";
import { fillProfile } from "./profile.ts";

const MESSAGES = 10;
const IN_THIS_WORKSPACE = 10;

using model = fakeModel(() => "ok");
const skein = (w: World, ...args) => ({
  command: [EXECUTABLE, ...args],
  cwd: w.workspace,
  env: w.env,
});

function profileOf(sessions: number) {
  const w = world({ model });
  fillProfile(w.home, sessions, MESSAGES, (session) =>
    session % (sessions / IN_THIS_WORKSPACE) === 0 ? w.workspace : `/project/${session % 200}`,
  );
  return w;
}

using small = profileOf(10);
using medium = profileOf(1_000);
using large = profileOf(10_000);

const rebuild = (w: World) => skein(w, "session", "reindex");
const [thousand, tenThousand] = [await timeOnce(rebuild(medium)), await timeOnce(rebuild(large))];
report("Rebuild of 10,000 sessions", tenThousand.wall / 1000, "s");
// Linear is 1, and a quarter more allows for noise.
report("  per session, over a rebuild of 1,000", tenThousand.wall / thousand.wall / 10, "x", {
  atMost: 1.25,
});
report("  peak memory", await peakMemory(rebuild(large)), "MiB", { atMost: 300 });

const list = (w: World) => skein(w, "session", "list");
const quiet = await compare({ few: list(small), many: list(large) });
report("session list, 10,000 sessions", quiet.many.wall, "ms");
report("  over 10 sessions", quiet.many.wall / quiet.few.wall, "x", { atMost: 2 });

// A session that appears makes the next reader compare the folder with the index.
const elsewhere = (w: World) => () => timeOnce({ ...skein(w, "-p", "hello"), cwd: w.root });
const busy = await compare({
  few: { ...list(small), before: elsewhere(small) },
  many: { ...list(large), before: elsewhere(large) },
});
report("  the same, each time just after a new session", busy.many.wall / busy.few.wall, "x", {
  atMost: 2,
});

const turns = await compare({
  fresh: skein(large, "-p", "hello"),
  continued: skein(large, "--continue", "-p", "hello"),
});
report("--continue, 10,000 sessions, just after a new session", turns.continued.wall, "ms");
report("  over a new session", turns.continued.wall / turns.fresh.wall, "x", { atMost: 1.5 });
