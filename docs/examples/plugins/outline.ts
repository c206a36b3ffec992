// A replacement for the summary tier that calls no model. Older messages become an outline of what
// the user asked, with the entry numbers by which the model can recall the rest.
import { type ContextItem, definePlugin, seqOf, textOf, userMessage } from "skein/plugin";

const HEADING = "Earlier messages are out of view. Use recall with these entries to read them.";
const MAX_LINES = 40;

export default definePlugin({
  // The name of the built-in plugin, which therefore does not load.
  name: "summary",
  setup(host) {
    host.register("tier", {
      name: "summary",
      at: 0.85,
      run({ older }) {
        const text = [HEADING, ...older.flatMap(linesOf).slice(-MAX_LINES)].join("\n");
        const insert = [{ message: userMessage(text, "compaction") }];
        return { changes: [{ remove: older.map(({ id }) => id), insert }] };
      },
    });
  },
});

function linesOf({ id, message }: ContextItem): string[] {
  if (message.role !== "user") return [];
  const lines = textOf(message).split("\n");
  // An earlier outline is carried over.
  if (message.source === "compaction") return lines.slice(1);
  return [`- entry ${seqOf(id)}: ${lines[0]?.slice(0, 100)}`];
}
