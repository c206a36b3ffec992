// The plugins through which models are reached, in load order.
import { definePlugin, type Plugin } from "../../core/index.ts";
import models from "./models/index.ts";
import { DIALECTS } from "./wire/dialects.ts";

const adapters = Object.entries(DIALECTS).map(([name, load]) =>
  definePlugin({
    name,
    setup(host) {
      host.register("provider", {
        name,
        async load() {
          const [{ httpAdapter }, dialect] = await Promise.all([
            import("./wire/adapter.ts"),
            load(),
          ]);
          return httpAdapter(dialect, (provider) => host.use("endpoints").of(provider));
        },
      });
    },
  }),
);

export const providers: readonly Plugin[] = [models, ...adapters];
