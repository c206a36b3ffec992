// Contention, disks that refuse, and providers that fail.
import { deepStrictEqual, equal, match, ok } from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fakeModel } from "../support/fake-model.ts";
import { type World, world } from "../support/world.ts";
import {
  busyModel,
  CALM,
  checkAcknowledged,
  checkGoesOn,
  FULL,
  SMALL_WINDOW,
  type Trial,
} from "./trial.ts";

const rounds = ({ kills }: Trial) => Math.ceil(kills / 25);

export async function contend(trial: Trial) {
  using model = fakeModel((request) => ({
    text: [Bun.sleep(trial.below(20)), `re ${request.messages.at(-1)?.text}`],
  }));
  using w = world({ model });
  const won: string[] = [];
  let busy = 0;
  const contender = async (_: unknown, n: number) => {
    for (let round = 0; round < rounds(trial); round++) {
      const prompt = `from ${n} in round ${round}`;
      const { code, stdout, stderr } = await w.run(["--json", "--session-id", "s", "-p", prompt]);
      ok(code === 0 || code === 75, `exit ${code}: ${stderr}`);
      checkAcknowledged(w, "s", stdout);
      if (code === 0) won.push(prompt);
      else busy += 1;
    }
  };
  await Promise.all(Array.from({ length: 16 }, contender));
  const said = w.entries("s").flatMap(({ message }) => message?.content[0].text ?? []);
  const prompts = said.filter((_, at) => at % 2 === 0);
  deepStrictEqual(
    said,
    prompts.flatMap((prompt) => [prompt, `re ${prompt}`]),
    "turns interleaved",
  );
  deepStrictEqual(prompts.toSorted(), won.toSorted());
  await checkGoesOn(w, model, "s");
  return `${won.length} turns ran and ${busy} were told busy`;
}

/** Puts the home on a small disk of its own. The run has a private mount namespace. */
async function smallDisk(w: World) {
  const config = readFileSync(join(w.home, "config.toml"));
  mkdirSync(w.home, { recursive: true });
  await Bun.$`mount -t tmpfs -o size=16m tmpfs ${w.home}`;
  writeFileSync(join(w.home, "config.toml"), config);
  return { [Symbol.dispose]: () => void Bun.spawnSync(["umount", "--lazy", w.home]) };
}

export async function fullDisk(trial: Trial) {
  const command = "echo ran >> ran.txt; seq 1500";
  using model = fakeModel((request) =>
    request.purpose !== "turn" || request.messages.at(-1)?.text.endsWith(CALM)
      ? "Done."
      : { calls: [{ name: "bash", arguments: { command } }] },
  );
  using w = world({ model });
  using _ = await smallDisk(w);
  const filler = join(w.home, "filler");
  for (let round = 0; round < rounds(trial); round++) {
    const id = `s${round}`;
    w.write("ran.txt", "");
    if (trial.below(2)) await checkGoesOn(w, model, id);
    const { bavail, bsize } = statfsSync(w.home);
    writeFileSync(filler, new Uint8Array((bavail - trial.below(24)) * bsize));
    const { code, stdout, stderr } = await w.run([
      "--json",
      "--session-id",
      id,
      "-p",
      "go",
      ...FULL,
    ]);
    equal(code, 1, stderr);
    match(stderr, /Cannot save session.*no space left/);
    const recorded = checkAcknowledged(w, id, stdout).filter(
      ({ message }) => message?.role === "assistant",
    );
    ok(w.read("ran.txt").length / "ran\n".length <= recorded.length, "an unrecorded call ran");
    rmSync(filler);
    await checkGoesOn(w, model, id);
  }
  return `${rounds(trial)} turns ran out of room`;
}

export async function readOnlyHome() {
  using model = fakeModel();
  using w = world({ model });
  using _ = await smallDisk(w);
  await w.run(["--session-id", "s", "-p", "remember the zebra"]);
  await Bun.$`mount -o remount,ro ${w.home}`;
  for (const args of [["-r", "s"], []]) {
    const { code, stderr } = await w.run([...args, "-p", "more"]);
    equal(code, 1, stderr);
    match(stderr, /Cannot save session.*read-only/);
  }
  equal(model.requests.length, 1);
  for (const args of [
    ["session", "list"],
    ["search", "zebra"],
    ["session", "export", "s"],
  ]) {
    match((await w.run(args)).stdout, /zebra/);
  }
  await Bun.$`mount -o remount,rw ${w.home}`;
  await checkGoesOn(w, model, "s");
  return "turns were refused, and reading still worked";
}

const NOW = { "retry-after": "0", "retry-after-ms": "1" };
const FAULTS = [
  ...[400, 401, 404, 429, 500, 529].map((status) => ({ error: { status, headers: NOW } })),
  { error: { status: 502, body: "<html>Bad gateway</html>", headers: NOW } },
  { text: "Half a", cut: true },
  { text: "Half a", streamError: { message: "Overloaded" } },
  { raw: "data: {not json\n\n" },
  { text: "" },
  { reasoning: "Only a thought" },
  { calls: [{ name: "bash", arguments: '{"command": "ech' }], stop: "length" as const },
  {
    calls: [
      { name: "no such.tool", id: "a|b:c" },
      { name: "glob", id: "a|b:c" },
    ],
  },
];

export async function providerFaults(trial: Trial) {
  const apis = ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama"];
  const busy = busyModel(trial);
  let calm = false;
  let faults = 0;
  using model = fakeModel((request) => {
    if (calm || trial.below(3) > 0) return busy(request);
    faults += 1;
    // Gemini and Ollama send a call's arguments as an object, so never half of them.
    const wholeCalls = /api\/chat|streamGenerate/.test(request.path);
    const possible = FAULTS.filter((fault) => !(wholeCalls && "stop" in fault));
    return possible[trial.below(possible.length)];
  });
  const base = (api: string) => model.origin + ({ gemini: "/v1beta", ollama: "" }[api] ?? "/v1");
  const tables = apis.map(
    (api) =>
      `[providers.via-${api}]\napi = "${api}"\nbase_url = "${base(api)}"\ncontext_window = ${SMALL_WINDOW}`,
  );
  using w = world({ model, config: tables.join("\n") });
  for (let round = 0; round < rounds(trial) * 3; round++) {
    const via = `via-${apis[trial.below(apis.length)]}/tiny`;
    calm = false;
    const { code, stdout, stderr } = await w.run([
      "--json",
      "--session-id",
      "s",
      "-m",
      via,
      "-p",
      "go",
      ...FULL,
    ]);
    equal(checkAcknowledged(w, "s", stdout).at(-1).status, code === 0 ? "ok" : "error", stderr);
    ok(code === 0 || code === 1, stderr);
    calm = true;
    await checkGoesOn(w, model, "s");
  }
  return `${faults} faults, over ${apis.length} APIs in one session`;
}
