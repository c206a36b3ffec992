// Imports third-party plugins. This file, and all that it sets up, loads only when there is one.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Host, isSafeName, messageOf, type Plugin, within } from "../../core/index.ts";
import * as api from "./api.ts";
import { contain, type Suspects } from "./containment.ts";
import type { Candidate } from "./plan.ts";
import type { LoaderSettings } from "./settings.ts";
import type { Source } from "./sources.ts";
import { failStalledWork } from "./stalls.ts";
import { watched } from "./watched.ts";

export interface Importer {
  /** Never rejects. Each call reads the files anew. */
  importAll(sources: readonly Source[], settings: LoaderSettings): Promise<Candidate[]>;
}

export function createImporter(host: Host): Importer {
  const suspects: Suspects = { names: new Map() };
  let round = 0;
  Bun.plugin({
    name: "skein",
    setup: (build) =>
      void build.module("skein/plugin", () => ({ exports: { ...api }, loader: "object" })),
  });
  contain(host, suspects);
  failStalledWork();

  async function importOne(source: Source, timeoutMs: number): Promise<Candidate> {
    const started = performance.now();
    suspects.importing = source.name;
    try {
      if (!existsSync(source.path)) throw new Error("there is no such file or folder.");
      const root = realpathSync(source.path);
      suspects.names.set(root, source.name);
      // A module whose top-level await never ended stays cached under its old name for ever.
      const specifier = `${entryOf(root)}${round > 1 ? `?${round}` : ""}`;
      const plugin = watched(pluginOf(await within(import(specifier), timeoutMs)));
      suspects.names.set(root, plugin.name);
      const importMs = performance.now() - started;
      return { ...source, name: plugin.name, plugin, status: "waiting", importMs };
    } catch (error) {
      return { ...source, status: "failed", error: describeFailure(error) };
    } finally {
      suspects.importing = undefined;
    }
  }

  return {
    async importAll(sources, { disable, timeoutMs }) {
      if (round++ > 0) forgetModules();
      const candidates: Candidate[] = [];
      for (const source of sources) {
        // Disabled by its file's name, it does not run at all, which is the way out of a crash.
        const off = disable.includes(source.name);
        candidates.push(
          off ? { ...source, status: "disabled" } : await importOne(source, timeoutMs),
        );
      }
      return candidates;
    },
  };
}

/** The file to import: itself, or for a folder its index file or what its package.json names. */
export function entryOf(path: string): string {
  if (!statSync(path).isDirectory()) return path;
  try {
    const manifest = join(path, "package.json");
    const text = existsSync(manifest) ? new TextDecoder().decode(readFileSync(manifest)) : "{}";
    const { name, exports } = JSON.parse(text);
    // Only an import by name looks at `exports`.
    return Bun.resolveSync(exports && name ? name : "./", path);
  } catch (cause) {
    throw new Error("it has no index.ts, and no package.json that names its main file.", { cause });
  }
}

function pluginOf(module: { default?: Partial<Plugin> }): Plugin {
  const { name, setup, needs = [] } = module.default ?? {};
  if (typeof setup !== "function") {
    throw new Error("it needs `export default definePlugin({ name, setup })`.");
  }
  if (typeof name !== "string" || !isSafeName(name)) {
    throw new Error('its name must be letters, digits, ".", "_" and "-".');
  }
  if (!Array.isArray(needs)) throw new Error("its `needs` must be a list of services.");
  return module.default as Plugin;
}

/** The first error, with its place when the parser gave one. */
function describeFailure(error: unknown): string {
  const first = error instanceof AggregateError ? error.errors[0] : error;
  const place = first instanceof BuildMessage ? first.position : undefined;
  return `${messageOf(first)}${place ? ` at ${place.file}:${place.line}:${place.column}` : ""}`;
}

/** Native addons stay, since they cannot be loaded twice. */
function forgetModules(): void {
  for (const path of Object.keys(require.cache)) {
    const own = path.startsWith("/") && !/^\/\$bunfs\/|\.node$/.test(path);
    if (own) delete require.cache[path];
  }
}
