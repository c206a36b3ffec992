// What survives when real transcripts are replayed through a 32k window, with a summariser that
// says nothing useful: `npm run bench retention -- --sessions DIR`, with any files that skein imports.
import { join, resolve } from "node:path";
import { type AssistantMessage, callsOf, type Message, textOf } from "../../core/index.ts";
import { type FakeRequest, fakeModel, type Scripted } from "../support/fake-model.ts";
import { type World, world } from "../support/world.ts";
import { option, report } from "./measure.ts";

const WINDOW = 32_000;
const SHORT = 500;
const IDENTIFIERS_ASKED = 120;

/** Gives each call its recorded result. The run is read-only too, so no real tool could act. */
const REPLAY = `import results from "./results.json";
export default { name: "replay", setup(host) {
  let id;
  host.on("tool.start", ({ call }) => { id = call.id; });
  for (const name of new Set(Object.values(results).map((result) => result.name))) {
    host.tool({ name, description: "Replayed.", parameters: { type: "object" }, access: "read",
      run: () => ({ text: results[id].text, is_error: results[id].is_error }) });
  }
} };`;

/** Compaction as most agents do it: the model's summary, and nothing carried beside it. */
const PLAIN_SUMMARY = `export default { name: "plain", setup(host) {
  const said = (text) => ({ role: "user", source: "compaction", content: [{ type: "text", text }] });
  host.register("tier", { name: "summary", at: 0.85, async run({ session, signal, older }) {
    const context = session.state.context.indexOf(older.at(-1)) + 1;
    const reply = await session.complete({ purpose: "summary", signal, context, append: [said("Summarise.")] });
    return { changes: [{ remove: older.map(({ id }) => id), insert: [{ message: said(reply.content[0].text) }] }] };
  } });
} };`;

const ONE_TIER = "[compaction]\nnotes = false\ncheckpoint = false";
const VARIANTS = [
  { name: "Three tiers", config: "", plain: false },
  { name: "Baseline: the summary tier alone", config: ONE_TIER, plain: false },
  { name: "Baseline: the model's summary alone", config: ONE_TIER, plain: true },
];

/** A transcript as turns to play. A reply with no calls would end a turn, so it joins the next. */
function scriptOf(messages: Message[]) {
  const turns: { prompt: string; steps: Scripted[] }[] = [];
  const results: Record<string, { name: string; text: string; is_error?: boolean }> = {};
  const resultOf = new Map(messages.map((m) => [m.role === "tool_result" && m.call_id, m]));
  const stepOf = (message: AssistantMessage, before: string) => ({
    text: `${before}\n${textOf(message)}`.trim(),
    calls: callsOf(message).map(({ id: old, name, arguments: given }) => {
      const id = `call_${Object.keys(results).length}`;
      const result = resultOf.get(old);
      const is_error = result?.role !== "tool_result" || result.is_error;
      results[id] = { name, text: result ? textOf(result) : "Interrupted.", is_error };
      return { id, name, arguments: given };
    }),
  });
  for (const message of messages) {
    const prompt = message.role === "user" && !message.source && textOf(message).trim();
    if (prompt) turns.push({ prompt, steps: [] });
    const steps = turns.at(-1)?.steps;
    if (message.role !== "assistant" || !steps) continue;
    steps.push(stepOf(message, steps.at(-1)?.calls?.length ? "" : String(steps.pop()?.text ?? "")));
  }
  return { turns, results };
}

type Script = ReturnType<typeof scriptOf>;

function stringsIn(value: unknown): string[] {
  if (typeof value === "object" && value) return Object.values(value).flatMap(stringsIn);
  return typeof value === "string" ? [value] : [];
}

function changedPaths({ turns, results }: Script) {
  const calls = turns.flatMap(({ steps }) => steps.flatMap((step) => step.calls ?? []));
  const paths = calls.flatMap(({ id = "", name, arguments: given }) => {
    const { path, file_path, input = "" } = given as Record<string, string>;
    if (results[id]?.is_error) return [];
    if (/^(edit|write)$/i.test(name)) return [path ?? file_path ?? ""];
    return Array.from(input.matchAll(/^\*\*\* \w+ File: (.+)/gm), ([, file = ""]) => file);
  });
  return [...new Set(paths)];
}

/** Wider than what compaction itself carries: any word with a digit, a join or a hump in it. */
function identifiersIn(text: string) {
  const words = Bun.stripANSI(text).match(/\w[\w./-]{6,78}\w/g) ?? [];
  return [...new Set(words.filter((word) => /[a-z][A-Z]|[a-z].*\d|\w[_/]\w/.test(word)))];
}

function sharedStart(a: Buffer, b: Buffer) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

async function turn(w: World, prompt: string, ...flags: string[]) {
  const args = ["--session-id", "s", "--permissions", "read-only", ...flags];
  const { code, stderr } = await w.run(args, { stdin: prompt });
  if (code !== 0) throw new Error(`A replayed turn failed: ${stderr}`);
}

/** Each figure is a count of what was kept, and of what there was. */
async function replay(script: Script, { config, plain }: (typeof VARIANTS)[number]) {
  let steps: Scripted[] = [];
  let asking = false;
  const answer = ({ purpose }: FakeRequest) =>
    purpose === "turn" ? (steps.shift() ?? "Done.") : "OK.";
  using model = fakeModel(answer, {
    get window() {
      return asking ? undefined : WINDOW;
    },
  });
  using w = world({ model, config, provider: `context_window = ${WINDOW}` });
  w.write(join(w.root, "results.json"), JSON.stringify(script.results));
  const sources = plain ? [REPLAY, PLAIN_SUMMARY] : [REPLAY];
  const flags = sources.flatMap((code, at) => [
    "--plugin",
    w.write(join(w.root, `p${at}.js`), code),
  ]);
  for (const played of script.turns) {
    steps = played.steps.filter(({ text, calls }) => text || calls?.length);
    await turn(w, played.prompt, ...flags);
  }
  const requests = [...model.requests];
  const bodies = requests.map(({ raw }) => Buffer.from(raw));
  const { raw = "", messages } = requests.at(-1) ?? {};
  const last = stringsIn(messages).join("\n");
  const kept = (all: string[]) => [all.filter((text) => last.includes(text)).length, all.length];

  const gone = identifiersIn(stringsIn([script.turns, script.results]).join("\n")).filter(
    (name) => !raw.includes(name) && !last.includes(name) && !/^call_\d+$/.test(name),
  );
  const asked = gone
    .sort((a, b) => Bun.hash.crc32(a) - Bun.hash.crc32(b))
    .slice(0, IDENTIFIERS_ASKED);
  // All at once, and with compaction off, so that the answers themselves change nothing.
  asking = true;
  const settings = join(w.home, "config.toml");
  w.write(settings, `${w.read(settings).replace(config, "")}\n[compaction]\nauto = false\n`);
  steps = [
    {
      calls: asked.map((query, at) => ({ id: `ask_${at}`, name: "recall", arguments: { query } })),
    },
  ];
  if (asked.length > 0) await turn(w, "Look these up.");
  const answers = new Map<string, Message>(
    w.entries("s").map(({ message }) => [message?.call_id, message]),
  );
  const found = asked.filter((name, at) => {
    const result = answers.get(`ask_${at}`);
    return result?.role === "tool_result" && !result.is_error && textOf(result).includes(name);
  });

  return {
    words: kept(script.turns.map(({ prompt }) => prompt).filter(({ length }) => length < SHORT)),
    files: kept(changedPaths(script)),
    recall: [found.length, asked.length],
    prefix: [
      bodies.reduce((sum, body, at) => sum + sharedStart(body, bodies[at - 1] ?? Buffer.of()), 0),
      bodies.reduce((sum, body) => sum + body.length, 0),
    ],
    calls: [requests.filter(({ purpose }) => purpose !== "turn").length, requests.length],
    refused: [requests.filter(({ refused }) => refused).length, requests.length],
  };
}

const folder = option("sessions");
if (!folder) {
  console.log("Skipped: give a folder of transcripts with --sessions DIR.");
  process.exit(0);
}
using library = world();
const { imported } = await library.json(["import", resolve(folder)]);
const scripts = (imported as { session_id: string }[])
  .map(({ session_id }) => library.entries(session_id))
  .map((entries) =>
    scriptOf(entries.flatMap(({ type, message }) => (type === "message" ? [message] : []))),
  )
  // One that never fills half the window would count as perfectly kept.
  .filter((script) => JSON.stringify(script).length / 4 > WINDOW / 2);
report(`Transcripts long enough to compact, of ${imported.length}`, scripts.length);

const FIGURES = [
  ["words", "short user messages in the final request", 90],
  ["files", "changed files' paths in the final request", 100],
  ["recall", "identifiers out of view, found by one recall", 95],
  ["prefix", "prompt bytes that repeat the previous prefix", 85],
  ["calls", "requests made to compact"],
  ["refused", "requests refused"],
] as const;

for (const variant of VARIANTS) {
  console.log(`\n${variant.name}`);
  const runs = [];
  for (const script of scripts) runs.push(await replay(script, variant));
  for (const [key, label, atLeast] of FIGURES) {
    const [part = 0, whole = 0] = [0, 1].map((at) =>
      runs.reduce((sum, run) => sum + run[key][at], 0),
    );
    const counts = key === "prefix" ? "" : ` (${part}/${whole})`;
    report(
      `  ${label}${counts}`,
      (100 * part) / whole,
      "%",
      variant === VARIANTS[0] ? { atLeast } : {},
    );
  }
}
console.log('\nThe summariser answered "OK." throughout: no real model\'s summaries were judged.');
