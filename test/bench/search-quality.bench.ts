// How often search puts the right session first, on the conversations and questions of LoCoMo
// (Maharana et al. 2024, github.com/snap-research/LoCoMo, CC BY-NC 4.0). Pass `--locomo FILE`.
// Each conversation is a profile, and a hit is any session that the question's evidence names.
import search from "../../plugins/search/index.ts";
import sqlite from "../../plugins/storage/sqlite/index.ts";
import { scratchFolder, testHost } from "../support/host.ts";
import { reply, writeRecord } from "../support/records.ts";
import { option, report } from "./measure.ts";

/** Its questions have no answer in the conversation. */
const ADVERSARIAL = 5;

/** The place of the first right session for each question, from 1, or 0 when none is in the top 5. */
async function ranksIn({ conversation, qa }) {
  using home = scratchFolder();
  for (const [key, turns] of Object.entries(conversation)) {
    const number = /^session_(\d+)$/.exec(key)?.[1];
    if (!number) continue;
    const [time, day] = conversation[`${key}_date_time`].split(" on ");
    const items = turns.map(({ speaker, text }) =>
      speaker === conversation.speaker_a ? text : reply(text),
    );
    writeRecord(home.path, `D${number}`, items, { at: new Date(`${day} ${time}`).toISOString() });
  }
  const { host } = testHost(home.path);
  for (const plugin of [sqlite, search]) await host.plugins.load(plugin);
  const ranks = [];
  for (const { question, evidence, category } of qa) {
    const wanted = evidence.join(" ").match(/D\d+(?=:)/g);
    if (category === ADVERSARIAL || !wanted) continue;
    const { results } = await host.use("search").find({ query: question, limit: 5 });
    ranks.push(1 + results.findIndex(({ session_id }) => wanted.includes(session_id)));
  }
  return ranks;
}

const file = option("locomo");
if (file) {
  const ranks = [];
  for (const sample of await Bun.file(file).json()) ranks.push(...(await ranksIn(sample)));
  const within = (k) => (100 * ranks.filter((rank) => rank > 0 && rank <= k).length) / ranks.length;
  report("LoCoMo questions", ranks.length);
  report("hit@1", within(1), "%", { atLeast: 74 });
  report("hit@3", within(3), "%");
  report("hit@5", within(5), "%", { atLeast: 92 });
} else {
  console.log("Search quality skipped: pass --locomo FILE.");
}
