// A tool with a dependency. Models are poor at calendars, so this one asks a library.
import { definePlugin } from "skein/plugin";

export default definePlugin({
  name: "dates",
  setup(host) {
    host.tool({
      name: "parse_date",
      description: 'Turn a phrase such as "next Friday" or "3 weeks ago" into a date.',
      parameters: {
        type: "object",
        properties: { phrase: { type: "string" } },
        required: ["phrase"],
      },
      access: "read",
      async run({ phrase }) {
        // Imported here, so that only a call pays for it, and not every start.
        const { parseDate } = await import("chrono-node");
        const date = parseDate(phrase);
        if (!date) throw new Error(`"${phrase}" names no date.`);
        return date.toDateString();
      },
    });
  },
});
