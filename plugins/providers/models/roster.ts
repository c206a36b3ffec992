// Works out every provider from the presets, the settings, the environment and the stored keys.
import { SkeinError } from "../../../core/index.ts";
import type { Endpoint } from "../../contracts/index.ts";
import type { KnownProvider } from "./connections.ts";
import type { StoredKeys } from "./keys.ts";
import { PRESETS, type Preset } from "./presets.ts";
import type { ProviderSettings, Settings } from "./settings.ts";

const TIMEOUT_SECONDS = 300;

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Listing {
  api: string;
  endpoint: Endpoint;
  settings: ProviderSettings;
  preset?: Preset;
  /** It is a preset at the vendor's own address, where a key is needed and list prices hold. */
  hosted: boolean;
  /** The user has set it up or named it, so skein may connect to it. */
  configured: boolean;
}

export type Roster = ReadonlyMap<string, Listing>;

export interface Sources {
  settings: Settings;
  stored: StoredKeys;
  env: Environment;
  /** The config file, for messages. */
  file: string;
}

export function buildRoster(sources: Sources): Roster {
  const names = new Set([...PRESETS.keys(), ...Object.keys(sources.settings.providers)]);
  return new Map([...names].map((name) => [name, listing(name, sources)]));
}

function listing(name: string, sources: Sources): Listing {
  const { settings: all, env, file } = sources;
  const table = Object.hasOwn(all.providers, name) ? all.providers[name] : undefined;
  const settings = table ?? {};
  const preset = PRESETS.get(name);
  const given = settings.base_url ?? redirected(preset, env);
  const base_url = (given ?? preset?.base_url)?.trim().replace(/\/+$/, "");
  const elsewhere = base_url !== preset?.base_url;
  const api = settings.api ?? (elsewhere ? preset?.redirect?.api : undefined) ?? preset?.api;
  if (api === undefined || !/^[\w.-]+$/.test(name)) {
    const problem = api
      ? `providers.${name}: a name may hold only letters, digits, ".", "_" and "-"`
      : `providers.${name}.api is missing. Most servers take api = "openai-chat"`;
    throw new SkeinError("usage", `Bad setting in ${file}: ${problem}.`);
  }
  const headers = Object.entries(settings.headers ?? {}).map(([header, value]) => [
    header.toLowerCase(),
    value.replace(/\$\{(\w+)\}/g, (whole, variable) => env[variable]?.trim() ?? whole),
  ]);
  const endpoint: Endpoint = {
    provider: name,
    // Ollama's own API is beside its `/v1`, and people give the address of either.
    base_url: api === "ollama" ? base_url?.replace(/\/(v1|api)$/, "") : base_url,
    ...keyOf(name, settings.api_key_env ?? preset?.api_key_env, sources),
    headers: Object.fromEntries(headers),
    timeout_seconds: settings.timeout_seconds ?? TIMEOUT_SECONDS,
  };
  const named = [all.model, env.SKEIN_MODEL].some((model) => model?.startsWith(`${name}/`));
  const hosted = !elsewhere && preset?.api_key_env !== undefined;
  const configured = Boolean(table || given || endpoint.api_key || named);
  return { api, endpoint, settings, preset, hosted, configured };
}

function redirected(preset: Preset | undefined, env: Environment): string | undefined {
  const { variable = "", suffix = "" } = preset?.redirect ?? {};
  const url = env[variable]?.trim().replace(/\/+$/, "");
  if (!url) return undefined;
  return url.endsWith(suffix) ? url : url + suffix;
}

/** The environment wins, so that one run can use another key. */
function keyOf(
  name: string,
  variable: string | undefined,
  { env, stored }: Sources,
): Pick<Endpoint, "api_key" | "key_source"> {
  const fromEnv = variable && env[variable]?.trim();
  if (fromEnv) return { api_key: fromEnv, key_source: variable };
  const saved = stored.keys.get(name);
  return saved ? { api_key: saved, key_source: stored.file } : { key_source: variable };
}

export function describe({ endpoint, preset }: Listing, { stored }: Sources): KnownProvider {
  const { provider, base_url, api_key, key_source: source = "" } = endpoint;
  const presetKind = preset?.api_key_env ? "vendor" : "local";
  return {
    provider,
    label: preset?.label ?? provider,
    kind: preset ? presetKind : "custom",
    base_url,
    key: api_key ? { source, from_environment: source !== stored.file } : undefined,
    model: preset?.model && `${provider}/${preset.model}`,
  };
}

const SECRET_HEADER = /auth|key|token|secret|password|cookie|credential/;
/** These say who and where the user is, and masking them would garble every path. */
const PUBLIC = /^(USER|USERNAME|LOGNAME|HOME|PWD|HOST|HOSTNAME)$/;

/** Every credential that these sources hold, used or not, with a name for its mask. */
export function secretsOf(
  roster: Roster,
  { env, stored }: Sources,
): [string, string | undefined][] {
  const listings = [...roster.values()];
  const variables = listings.flatMap(({ settings, preset }) => [
    // What is kept in the environment for a header is a secret, whatever the header is called.
    ...Object.values(settings.headers ?? {}).flatMap(
      (value) => value.match(/(?<=\$\{)\w+(?=\})/g)?.filter((name) => !PUBLIC.test(name)) ?? [],
    ),
    settings.api_key_env ?? "",
    preset?.api_key_env ?? "",
  ]);
  const headers = listings.flatMap(({ endpoint }) => Object.entries(endpoint.headers));
  return [
    ...variables.map((name): [string, string | undefined] => [name, env[name]?.trim()]),
    ...[...stored.keys].map(([name, key]): [string, string] => [`${name}_api_key`, key]),
    ...headers
      .filter(([name]) => SECRET_HEADER.test(name))
      .map(([name, value]): [string, string] => [name, value.replace(/^(Bearer|Basic) +/i, "")]),
  ];
}
