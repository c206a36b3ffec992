// Help, made from what is registered, so that plugins' commands are in it too.
import type { Command, CommandOption } from "../contracts/index.ts";
import { GLOBAL_OPTIONS } from "./flags.ts";
import overview from "./help.txt" with { type: "text" };

type Row = readonly [string, string];

export function mainHelp(commands: readonly Command[]): string {
  return overview
    .replace("{commands}", () =>
      rows(commands.map((command) => [synopsis(command), command.summary])),
    )
    .replace("{flags}", () => optionRows(GLOBAL_OPTIONS))
    .trimEnd();
}

/** For one command, or for a group such as `session`. */
export function commandHelp(commands: readonly Command[]): string {
  const [command] = commands;
  if (!command || commands.length > 1) {
    const list = rows(commands.map((each) => [`skein ${synopsis(each)}`, each.summary]));
    return `Commands:\n${list}\n\nAdd --help to any of them for its flags and examples.`;
  }
  const { json, profile } = GLOBAL_OPTIONS;
  const options = { ...command.options, json, profile } as Record<string, CommandOption>;
  const examples = command.examples?.map((example) => `  ${example}`).join("\n");
  return [
    `Usage: skein ${synopsis(command)}`,
    `${command.summary}.`,
    `Flags:\n${optionRows(options)}`,
    ...(examples ? [`Examples:\n${examples}`] : []),
  ].join("\n\n");
}

export function slashHelp(commands: ReadonlyMap<string, Command>): string {
  const sorted = [...commands].sort(([a], [b]) => (a < b ? -1 : 1));
  return rows(
    sorted.map(([name, { usage = "", summary }]) => [`/${name} ${usage}`.trim(), summary]),
  );
}

function synopsis({ name, needsSession, usage }: Command): string {
  return [name, needsSession && "ID", usage].filter(Boolean).join(" ");
}

function optionRows(options: Record<string, CommandOption>): string {
  return rows(
    Object.entries(options).map(([name, { short, value, help }]) => [
      `${short ? `-${short}, ` : "    "}--${name}${value ? ` ${value}` : ""}`,
      help,
    ]),
  );
}

function rows(list: readonly Row[]): string {
  const width = Math.max(...list.map(([left]) => left.length));
  return list.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
