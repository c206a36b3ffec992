// An entry to a line and back. The checks are plain predicates rather than a schema library:
// they run on every line of every resume, and a request's hash depends on the keys' stored order.
import { type Entry, PERMISSION_MODES } from "./entries.ts";
import { nestsWithin } from "./nesting.ts";

const MAX_LINE_NESTING = 1_000;

type Check = (value: unknown) => boolean;

const string: Check = (value) => typeof value === "string";
const number: Check = (value) => Number.isFinite(value);
const present: Check = (value) => value !== undefined;
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function list(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function shape(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) => isObject(value) && checks.every(([key, check]) => check(value[key]));
}

function union(tag: string, variants: Record<string, Check>): Check {
  const checks = new Map<unknown, Check>(Object.entries(variants));
  return (value) => isObject(value) && (checks.get(value[tag])?.(value) ?? false);
}

const text = shape({ text: string });
const input = list(union("type", { text, image: shape({ media_type: string, data: string }) }));
const call = shape({ id: string, name: string, arguments: isObject });
const usage = shape({ input_tokens: number, output_tokens: number });
const message = union("role", {
  user: shape({ content: input, source: optional(string) }),
  assistant: shape({
    content: list(union("type", { text, reasoning: text, tool_call: call })),
    usage: optional(usage),
  }),
  tool_result: shape({ call_id: string, name: string, content: input }),
});
const model = shape({ provider: string, name: string, api: string, parameters: isObject });
const setup = shape({
  workspace: string,
  permissions: (value) => PERMISSION_MODES.some((mode) => mode === value),
  only_tools: optional(list(string)),
  model: optional(model),
  system: string,
  tools: list(shape({ name: string, description: string, parameters: isObject })),
});
const change = shape({
  remove: optional(list(string)),
  after: optional(string),
  insert: optional(list(shape({ id: optional(string), message }))),
});
const stamped = shape({ seq: Number.isSafeInteger, at: string });
const typed = union("type", {
  header: shape({ format: number, id: string, uuid: string }),
  setup: shape({ format: number, setup }),
  message: shape({ message }),
  edit: shape({ reason: string, changes: list(change), state: optional(isObject) }),
  state: shape({ key: string, value: present }),
  request: shape({
    purpose: string,
    adapter: shape({ api: string, version: number }),
    hashes: shape({ request: string, body: string }),
    model: optional(model),
    append: optional(list(message)),
  }),
  fact: shape({ name: string, data: optional(isObject) }),
  snapshot: shape({
    format: number,
    line: number,
    state: shape({
      setup: optional(setup),
      context: list(shape({ id: string, message })),
      values: isObject,
      usage,
    }),
  }),
});

/** The entry on a line, or `undefined` when the line is damaged. */
export function parseEntry(line: string): Entry | undefined {
  try {
    const value: unknown = JSON.parse(line);
    if (!stamped(value) || !typed(value)) return undefined;
    // Each level takes two characters. A snapshot must have room to wrap any other entry's content.
    const levels = (value as Entry).type === "snapshot" ? 2 * MAX_LINE_NESTING : MAX_LINE_NESTING;
    return line.length <= 2 * levels || nestsWithin(value, levels) ? (value as Entry) : undefined;
  } catch {
    return undefined;
  }
}

/** One line of JSON. Characters that other people's readers take for line ends are escaped. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0085\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The type that a line starts by claiming, read without parsing it. */
export function claimedType(line: string): string | undefined {
  return /^\{"seq":\d+,"at":"[^"]*","type":"(\w+)"/.exec(line)?.[1];
}
