// The binary, killed at random moments.
import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fakeModel } from "../support/fake-model.ts";
import { reply, writeRecord } from "../support/records.ts";
import { type World, world } from "../support/world.ts";
import {
  busyModel,
  checkAcknowledged,
  checkGoesOn,
  FULL,
  SMALL_WINDOW,
  type Trial,
} from "./trial.ts";

/** Gives `undefined` when the run ended by itself first. */
async function killAfter(w: World, args: string[], ms: number) {
  const run = w.spawn(args);
  await Promise.race([Bun.sleep(ms), run.child.exited]);
  run.child.kill("SIGKILL");
  const { stdout } = await run.done;
  return run.child.signalCode === "SIGKILL" ? stdout : undefined;
}

async function duration(w: World, args: string[]) {
  const started = performance.now();
  const { code, stderr } = await w.run(args);
  equal(code, 0, stderr);
  return Math.ceil(performance.now() - started);
}

/** What a run was doing, by the last thing that it printed. */
function phaseOf(events) {
  const last = events.findLast(({ type }) => ["request", "message", "tool_start"].includes(type));
  if (last?.type === "request") return last.purpose === "turn" ? "streaming" : "compacting";
  return last?.type === "tool_start" ? "in a tool" : last ? "between steps" : "starting";
}

export async function killTurns(trial: Trial) {
  using model = fakeModel(busyModel(trial));
  using w = world({ model, provider: `context_window = ${SMALL_WINDOW}` });
  const phases: Record<string, number> = {};
  for (let kills = 0; kills < trial.kills * 0.7; ) {
    const id = `s${Math.floor(kills / 25)}`;
    const args = ["--json", "--session-id", id, "-p", `Work on part ${kills}.`, ...FULL];
    const stdout = await killAfter(w, args, trial.below(350));
    if (stdout === undefined) continue;
    kills += 1;
    const phase = phaseOf(checkAcknowledged(w, id, stdout));
    phases[phase] = (phases[phase] ?? 0) + 1;
    // Otherwise the next run, itself to be killed, does the repair.
    if (trial.below(4) > 0 || kills % 25 === 0) await checkGoesOn(w, model, id);
  }
  return Object.entries(phases)
    .map(([phase, kills]) => `${kills} ${phase}`)
    .join(", ");
}

export async function killImports(trial: Trial) {
  const CHATS = 20;
  const MESSAGES = 200;
  using model = fakeModel();
  using w = world({ model });
  const chat = (n: number) =>
    Array.from({ length: MESSAGES }, (_, at) => ({
      role: at % 2 ? "assistant" : "user",
      content: `chat ${n} line ${at}`,
    }));
  const lines = Array.from({ length: CHATS }, (_, n) => JSON.stringify({ messages: chat(n) }));
  const args = ["import", w.write("chats.jsonl", lines.join("\n"))];
  const whole = () => w.sessions().filter((id) => existsSync(w.recordPath(id)));
  const sizes = () =>
    whole().map((id) => w.entries(id).filter(({ type }) => type === "message").length);
  const ms = await duration(w, args);
  let kills = 0;
  while (kills < trial.kills * 0.15) {
    for (const name of ["sessions", "state"])
      rmSync(join(w.home, name), { recursive: true, force: true });
    if ((await killAfter(w, args, trial.below(ms))) === undefined) continue;
    kills += 1;
    ok(
      sizes().every((size) => size === MESSAGES),
      "a session appeared in part",
    );
    await duration(w, args);
    deepStrictEqual(sizes(), Array(CHATS).fill(MESSAGES));
    await checkGoesOn(w, model, whole()[trial.below(CHATS)]);
  }
  return `${kills} importing`;
}

export async function killIndexing(trial: Trial) {
  const SESSIONS = 150;
  using w = world();
  for (let n = 0; n < SESSIONS; n++) {
    const turns = Array.from({ length: 10 }, (_, at) => [
      `question ${at} about topic${n}x`,
      reply("some words ".repeat(50)),
    ]);
    writeRecord(w.home, `s${n}`, turns.flat());
  }
  const ms = await duration(w, ["search", "question"]);
  let kills = 0;
  while (kills < trial.kills * 0.15) {
    const reindex = trial.below(2) === 0;
    if (!reindex) rmSync(join(w.home, "state"), { recursive: true, force: true });
    const args = reindex ? ["session", "reindex"] : ["search", "question"];
    if ((await killAfter(w, args, trial.below(ms))) === undefined) continue;
    kills += 1;
    const n = trial.below(SESSIONS);
    const [best] = (await w.json(["search", `topic${n}x`])).results;
    equal(best?.session_id, `s${n}`);
    equal((await w.json(["session", "list", "--all"])).sessions.length, SESSIONS);
  }
  return `${kills} indexing`;
}
