import { existsSync, readFileSync } from "node:fs";
import { config as configureZod } from "zod/mini";
import english from "zod/v4/locales/en.js";
import { describeIssues, messageOf, SkeinError, type StandardSchema } from "../../core/index.ts";
import type { Config } from "../contracts/index.ts";
import type { Profile } from "./profile.ts";

type Table = Record<string, unknown>;

export interface SettingsFile {
  file: string;
  table: Table;
}

export function readSettings(file: string): SettingsFile {
  try {
    const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
    return { file, table: Bun.TOML.parse(text) as Table };
  } catch (cause) {
    const line = (cause as { position?: { line?: number } }).position?.line;
    const where = line ? `${file}, line ${line}` : file;
    throw new SkeinError("usage", `Cannot read ${where}: ${messageOf(cause)}`, { cause });
  }
}

/** Later files win, key by key. */
export function createConfig(profile: Profile, files: readonly SettingsFile[]): Config {
  configureZod(english());
  const claimed = new Set<string>();
  return {
    ...profile,
    read<T>(key: string, schema: StandardSchema<T>): T | undefined {
      claimed.add(key);
      let merged: unknown;
      let value: T | undefined;
      // Checked after each file, so that an error names the file that brought it.
      for (const { file, table } of files.filter(({ table }) => Object.hasOwn(table, key))) {
        merged = merge(merged, table[key]);
        const checked = schema["~standard"].validate(merged);
        if (checked instanceof Promise) throw new Error("A setting's schema must be synchronous.");
        if (checked.issues) {
          throw new SkeinError(
            "usage",
            `Bad setting in ${file}: ${describeIssues(checked.issues, [key])}`,
          );
        }
        value = checked.value;
      }
      return value;
    },
    unread: () =>
      files.flatMap(({ file, table }) =>
        Object.keys(table).flatMap((key) => (claimed.has(key) ? [] : [{ file, key }])),
      ),
  };
}

function merge(under: unknown, over: unknown): unknown {
  if (!isTable(under) || !isTable(over)) return over;
  const keys = Object.keys({ ...under, ...over });
  return Object.fromEntries(
    keys.map((key) => [key, key in over ? merge(under[key], over[key]) : under[key]]),
  );
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
