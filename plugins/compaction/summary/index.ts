// Tier 3: one message in place of the older range.
import { definePlugin } from "../../../core/index.ts";

export default definePlugin({
  name: "summary",
  setup(host) {
    host.register("tier", {
      name: "summary",
      at: 0.85,
      run: async (pass) => (await import("./write.ts")).writeSummary(host, pass),
    });
  },
});
