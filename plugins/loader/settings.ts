// The `[plugins]` table of the config.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import * as z from "zod/mini";
import type { Config } from "../contracts/index.ts";

const DEFAULT_TIMEOUT_SECONDS = 5;

export interface LoaderSettings {
  /** Absolute. */
  paths: string[];
  disable: string[];
  /** For importing a third-party plugin, and again for its `setup`. */
  timeoutMs: number;
  /** Each `[plugins.NAME]`, with the last file that set it. */
  tables: Map<string, { file: string; value: Record<string, unknown> }>;
}

function schema() {
  const own = z.object({
    paths: z.optional(z.array(z.string())),
    disable: z.optional(z.array(z.string())),
    timeout_seconds: z.optional(z.number().check(z.positive(), z.lte(3600))),
  });
  const error = "expected a plugin's table, or one of paths, disable and timeout_seconds";
  return z.catchall(own, z.record(z.string(), z.unknown(), { error }));
}

/** Most configs have no such table, and then no schema is built. */
const lazySchema = {
  "~standard": { validate: (value: unknown) => schema()["~standard"].validate(value) },
};

/** Lists add up across the profile and the workspace. */
export function readLoaderSettings(config: Config): LoaderSettings {
  const settings: LoaderSettings = {
    paths: [],
    disable: [],
    timeoutMs: DEFAULT_TIMEOUT_SECONDS * 1000,
    tables: new Map(),
  };
  for (const { file, value } of config.readEach("plugins", lazySchema)) {
    const { paths = [], disable = [], timeout_seconds, ...tables } = value;
    const absolute = (path: string): string =>
      resolve(dirname(file), path.replace(/^~(?=\/|$)/, homedir));
    settings.paths.push(...paths.map(absolute));
    settings.disable.push(...disable);
    if (timeout_seconds) settings.timeoutMs = timeout_seconds * 1000;
    for (const [name, table] of Object.entries(tables)) {
      settings.tables.set(name, { file, value: { ...settings.tables.get(name)?.value, ...table } });
    }
  }
  return settings;
}
