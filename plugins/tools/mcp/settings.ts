// The `[mcp.NAME]` tables of the config.
import * as z from "zod/mini";
import type { Config } from "../../contracts/index.ts";

const VARIABLE = /\$\{(\w+)\}/g;

export type ServerSettings = z.infer<ReturnType<typeof serverSchema>>;

function serverSchema() {
  const seconds = z.number().check(z.nonnegative(), z.lte(86_400));
  const fields = z.strictObject({
    command: z.string().check(z.minLength(1)),
    args: z.array(z.string()),
    cwd: z.string(),
    env: z.record(z.string(), z.string()),
    url: z.url({ protocol: /^https?$/ }),
    headers: z.record(z.string(), z.string()),
    tools: z.array(z.string()),
    access: z.enum(["read", "execute"]),
    wait_seconds: seconds,
    timeout_seconds: seconds.check(z.positive()),
    enabled: z.boolean(),
  });
  return z.partial(fields).check(
    z.refine(({ command, url }) => !command !== !url, "give either command or url"),
    z.refine(
      (server) => !(server.url && (server.args || server.cwd || server.env)),
      "args, cwd and env go with command, not url",
    ),
    z.refine((server) => !(server.command && server.headers), "headers go with url, not command"),
  );
}

/** The enabled servers, by name. The schema is built only when there is such a table. */
export function readServers(config: Config): Map<string, ServerSettings> {
  const validate = (value: unknown) =>
    z.record(z.string(), serverSchema())["~standard"].validate(value);
  const servers = config.read("mcp", { "~standard": { validate } }) ?? {};
  return new Map(Object.entries(servers).filter(([, { enabled }]) => enabled !== false));
}

/** What a server is given under a name such as `Authorization` or `API_KEY`. */
export function secretsOf({ env, headers }: ServerSettings): [string, string | undefined][] {
  return Object.entries({ ...env, ...headers })
    .filter(([name]) => /(key|token|secret|password|authorization|cookie)$/i.test(name))
    .flatMap(([name, value]) => {
      const variables = [...value.matchAll(VARIABLE)].map(([, variable = ""]) => variable);
      if (variables.length === 0) return [[name, value.replace(/^Bearer /i, "")]];
      return variables.map((each): [string, string | undefined] => [
        each,
        process.env[each]?.trim(),
      ]);
    });
}

/** Fills in each variable, so that a key need not be written in the config. */
export function expand(table: Record<string, string> = {}): Record<string, string> {
  const lookUp = (_: string, name: string): string => {
    const value = process.env[name];
    if (value === undefined) throw new Error(`it needs the variable ${name}, which is not set.`);
    return value.trim();
  };
  return Object.fromEntries(
    Object.entries(table).map(([key, value]) => [key, value.replace(VARIABLE, lookUp)]),
  );
}
