// Tries a connection in this process, and stores it only once the user has seen it work.
import { existsSync, readFileSync } from "node:fs";
import { type Host, SkeinError, textOf, userMessage } from "../../../core/index.ts";
import { type ConfigChange, editConfig } from "./config-edit.ts";
import type { Connection, Trial } from "./connections.ts";
import type { Fleet } from "./fleet.ts";
import { storeKey } from "./keys.ts";
import { writePrivately } from "./private-file.ts";
import { isBaseUrl } from "./settings.ts";
import greeting from "./trial.md" with { type: "text" };

export function tryOut(host: Host, fleet: Fleet, connection: Connection): Trial {
  const { provider, api, base_url, api_key } = connection;
  if (base_url !== undefined && !isBaseUrl(base_url)) {
    throw new SkeinError(
      "usage",
      "The address must be an http or https URL with no password or query.",
    );
  }
  const before = fleet.sources;
  const given = Object.entries({ api, base_url });
  const settings = Object.fromEntries(
    given.flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  const { providers } = before.settings;
  const { keys } = before.stored;
  let kept = before;
  const trying = {
    ...before,
    settings: {
      ...before.settings,
      providers: { ...providers, [provider]: { ...providers[provider], ...settings } },
    },
    stored: api_key
      ? { ...before.stored, keys: new Map(keys).set(provider, api_key) }
      : before.stored,
  };
  // Until it is saved, a complaint about the key must not name a file that does not hold it.
  fleet.adopt(api_key ? { ...trying, stored: { ...trying.stored, file: "this setup" } } : trying);

  return {
    test: (model, signal) => test(host, model, signal),
    save(model) {
      const { home, file } = host.use("config");
      const written = api_key ? [storeKey(home, provider, api_key)] : [];
      saveConfig(file, { model, provider, settings });
      kept = { ...trying, settings: { ...trying.settings, model } };
      fleet.adopt(kept);
      return [file, ...written];
    },
    [Symbol.dispose]: () => fleet.adopt(kept),
  };
}

async function test(host: Host, name: string, signal: AbortSignal): Promise<string> {
  const model = host.use("models").resolve(name);
  const provider = host.all("provider").find((each) => each.name === model.api);
  const adapter = await provider?.load();
  if (!adapter) throw new SkeinError("usage", `No plugin speaks the "${model.api}" API.`);
  const messages = [userMessage(greeting.trim())];
  const body = adapter.encode({ model, system: "", tools: [], messages, cache_key: "setup" });
  const onDelta = (): undefined => undefined;
  const { content } = await adapter.stream({ body, model, purpose: "setup", signal, onDelta });
  return textOf({ role: "assistant", content });
}

function saveConfig(file: string, change: ConfigChange): void {
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  const edited = editConfig(text, change);
  if (edited === undefined) {
    const lines = editConfig("", change);
    throw new SkeinError(
      "failed",
      `Cannot change ${file} safely. Add this to it yourself:\n\n${lines}`,
    );
  }
  writePrivately(file, edited);
}
