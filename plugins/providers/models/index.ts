// Knows the configured providers: which model is meant, where it is, and what it can hold.
import { definePlugin } from "../../../core/index.ts";
import { parametersOf } from "../wire/parameters.ts";
import { ASSUMED_WINDOW, costOf, limitsFor } from "./budget.ts";
import { readKeys } from "./keys.ts";
import { knownModel } from "./known.ts";
import { defaultModel, findListing, resolveModel, tuningOf } from "./resolve.ts";
import { buildRoster, secretsOf } from "./roster.ts";
import { readSettings } from "./settings.ts";

export default definePlugin({
  name: "models",
  needs: ["config"],
  setup(host) {
    const config = host.use("config");
    const { file, home } = config;
    const sources = {
      settings: readSettings(config),
      stored: readKeys(home),
      env: process.env,
      file,
    };
    const roster = buildRoster(sources);
    for (const [name, value] of secretsOf(roster, sources)) host.secrets.add(name, value);

    host.provide("endpoints", { of: (provider) => findListing(roster, provider, file).endpoint });
    host.provide("models", {
      resolve(name = defaultModel(roster, sources)) {
        const apis = host.all("provider").map((provider) => provider.name);
        return resolveModel(name, roster, sources, apis);
      },
      limits(model) {
        const listing = roster.get(model.provider);
        const set = listing && tuningOf(listing, model.name).context_window;
        const window = set ?? knownModel(model.name)?.window ?? ASSUMED_WINDOW;
        return limitsFor(window, parametersOf(model).max_output_tokens);
      },
      cost(model, usage) {
        const listing = roster.get(model.provider);
        const price = listing && tuningOf(listing, model.name).price;
        return price && costOf(price, usage);
      },
    });
  },
});
