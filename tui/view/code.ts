// A block of code, coloured.

import * as grammars from "@speed-highlight/core/languages";
import { type ShjLanguageData, type ShjToken, tokenizeWith } from "@speed-highlight/core/tokenize";
import { LRUCache } from "lru-cache";
import {
  blue,
  cyan,
  dim,
  fold,
  green,
  indent,
  magenta,
  type Paint,
  plain,
  red,
  yellow,
} from "./style.ts";

const languages: Record<string, ShjLanguageData> = { ...grammars };

/** The grammar for each other name. Some are only near relations. */
const ALIASES: Record<string, string> = {
  bash: "sh shell zsh console",
  c: "h cpp c++ cc hpp objc",
  css: "scss less",
  diff: "patch",
  docker: "dockerfile",
  go: "golang",
  html: "vue svelte",
  java: "kotlin kt scala csharp cs swift dart",
  js: "javascript jsx mjs cjs",
  json: "jsonc jsonl json5",
  make: "makefile",
  md: "markdown",
  pl: "perl php",
  py: "python python3 ruby rb",
  rs: "rust",
  ts: "typescript tsx",
  xml: "svg",
  yaml: "yml",
};

const COLOURS: Partial<Record<ShjToken, Paint>> = {
  kwd: magenta,
  str: green,
  insert: green,
  deleted: red,
  cmnt: dim,
  num: yellow,
  bool: yellow,
  func: blue,
  section: blue,
  class: cyan,
  type: cyan,
  var: cyan,
};

/** Grammars are regular expressions, whose time can grow with the square of a line's length. */
const LONG_LINE = /^.{1000}/m;

const LINES_AT_ONCE = 100;

/** While a long block streams, all but its last lines are laid out once. */
const laidOut = new LRUCache<string, string[]>({ max: 64 });

/** Indented and nothing more, so that selecting it copies only the code. */
export function codeRows(code: string, language: string, width: number): string[] {
  const lines = code.split("\n");
  const parts: string[][] = [];
  for (let at = 0; at < lines.length; at += LINES_AT_ONCE) {
    const part = lines.slice(at, at + LINES_AT_ONCE).join("\n");
    const key = `${language} ${width}\n${part}`;
    const rows = laidOut.get(key) ?? indent(fold(highlight(part, language), width - 2));
    if (at + LINES_AT_ONCE < lines.length) laidOut.set(key, rows);
    parts.push(rows);
  }
  return parts.flat();
}

/** No style crosses a line end. An unknown language stays plain. */
function highlight(code: string, language: string): string {
  const given = language.toLowerCase();
  const name =
    Object.keys(ALIASES).find((key) => ALIASES[key]?.split(" ").includes(given)) ?? given;
  const grammar = Object.hasOwn(languages, name) ? languages[name] : undefined;
  if (!grammar || LONG_LINE.test(code)) return code;
  let painted = "";
  const add = (text: string, token?: ShjToken): void => {
    const paint = (token && COLOURS[token]) ?? plain;
    painted += text.split("\n").map(paint).join("\n");
  };
  tokenizeWith(code, grammar, add, { languages });
  return painted;
}
