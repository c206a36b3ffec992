// Commands that run other commands, and how to find those among their words.
import { basename } from "node:path";
import type { Word } from "./command-pattern.ts";

export interface Wrapped {
  /** What it runs, with any `NAME=value` in front. */
  commands?: Word[][];
  /** Shell source that it runs. */
  script?: Word;
  /** It adds no power to what it runs, so it needs no permission of its own. */
  transparent?: boolean;
  /** What it runs starts in a folder that cannot be told. */
  elsewhere?: boolean;
  /** It may run more than was found. */
  doubt?: boolean;
}

interface Syntax {
  /** Options that stand alone, or hold their value. */
  flags?: RegExp;
  /** Options whose value is the next word. */
  valued?: RegExp;
  /** How many arguments come between the options and the command. */
  operands?: number;
  privileged?: boolean;
}

const AS_USER = { flags: /^-[AbEHknPS]+$/, valued: /^-[ug]$/, privileged: true };
const PREFIXES = new Map<string, Syntax>([
  ["builtin", {}],
  ["busybox", {}],
  ["command", { flags: /^-p$/ }],
  ["doas", AS_USER],
  ["env", { flags: /^-i?$|^--unset=/, valued: /^-u$/ }],
  ["exec", { flags: /^-[cl]+$/, valued: /^-a$/ }],
  ["nice", { flags: /^-n?-?\d+$/, valued: /^-n$/ }],
  ["nohup", {}],
  ["setsid", { flags: /^-[cfw]+$/, privileged: true }],
  ["stdbuf", { flags: /^-[ioe]\w+$/, valued: /^-[ioe]$/ }],
  ["sudo", AS_USER],
  ["time", { flags: /^-[pv]$/, valued: /^-f$/ }],
  [
    "timeout",
    { flags: /^--(foreground|preserve-status|[\w-]+=.*)$/, valued: /^-[ks]$/, operands: 1 },
  ],
  [
    "xargs",
    { flags: /^-[0prtx]+$|^-[dILnPs].+|^--(null|no-run-if-empty)$/, valued: /^-[dILnPs]$/ },
  ],
]);
const SHELLS = /^(ba|da|a|k|z)?sh$/;
const FROM_INPUT: Word = { text: "…", dynamic: true };

/** `undefined` for a command that runs no other, as far as its words show. */
export function unwrap([first, ...args]: readonly Word[]): Wrapped | undefined {
  const name = basename(first?.text ?? "");
  const wrapped = byName(name, args);
  // `./env` could be anything.
  return wrapped && { ...wrapped, transparent: wrapped.transparent && name === first?.text };
}

function byName(name: string, args: Word[]): Wrapped | undefined {
  if (SHELLS.test(name)) return shell(args);
  if (name === "find") return find(args);
  if (name === "eval" || name === "watch") return { script: joined(args), doubt: name === "watch" };
  if (name === "trap") return { script: args.find(({ text }) => !text.startsWith("-")) };
  if (name === "command" && /^-[vV]$/.test(args[0]?.text ?? "")) return undefined;
  const syntax = PREFIXES.get(name);
  if (!syntax) return undefined;

  let at = 0;
  let doubt = false;
  while (args[at]?.text.startsWith("-")) {
    const option = args[at++]?.text ?? "";
    if (option === "--") break;
    if (syntax.valued?.test(option)) at += 1;
    else doubt ||= !syntax.flags?.test(option);
  }
  at += syntax.operands ?? 0;
  const own = args.slice(0, at);
  doubt ||= own.some(({ dynamic }) => dynamic);
  if (at >= args.length) return { doubt };
  const command = name === "xargs" ? fed(own, args.slice(at)) : args.slice(at);
  return { commands: [command], doubt, transparent: !syntax.privileged };
}

function shell(args: readonly Word[]): Wrapped | undefined {
  const takesValue = (word?: Word): boolean => /^[-+][a-z]*o$/i.test(word?.text ?? "");
  const at = args.findIndex(
    ({ text }, index) => !/^[-+]/.test(text) && !takesValue(args[index - 1]),
  );
  const operand = args[at];
  // With no operand, or with -s, it runs whatever comes on stdin.
  if (!operand) return { doubt: !args.some(({ text }) => text === "--version") };
  const options = args.slice(0, at).map(({ text }) => text);
  const given = (flag: string): boolean =>
    options.some((option) => /^-\w+$/.test(option) && option.includes(flag));
  const transparent = options.every((option) => /^(-[ceuxlo]+|pipefail)$/.test(option));
  if (given("c")) return { script: operand, transparent };
  return { doubt: given("s") || operand.dynamic || operand.text.startsWith("/dev/") };
}

function find(args: readonly Word[]): Wrapped {
  const commands: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of args) {
    const ends = word.text === ";" || (word.text === "+" && open?.at(-1)?.text === "{}");
    if (open && ends) open = undefined;
    else if (open) open.push(filled(word, "{}"));
    else if (/^-(exec|ok)(dir)?$/.test(word.text)) {
      open = [];
      commands.push(open);
    }
  }
  // An expansion that is not plainly a path could be `-exec` itself.
  const doubt = args.some(({ text, dynamic }) => dynamic && /^[$`…][^/]*$/.test(text));
  return { commands, doubt, elsewhere: args.some(({ text }) => /^-(exec|ok)dir$/.test(text)) };
}

/** `xargs` puts its input where `-I` says, or else at the end. */
function fed(options: readonly Word[], command: readonly Word[]): Word[] {
  const at = options.findLastIndex(({ text }) => text.startsWith("-I"));
  const slot = options[at]?.text.slice(2) || options[at < 0 ? at : at + 1]?.text;
  return slot ? command.map((word) => filled(word, slot)) : [...command, FROM_INPUT];
}

function filled(word: Word, slot: string): Word {
  return word.text.includes(slot) ? { ...word, dynamic: true } : word;
}

function joined(words: readonly Word[]): Word {
  const dynamic = words.some((word) => word.dynamic);
  return { text: words.map(({ text }) => text).join(" "), dynamic };
}
