// Colour for code.
import * as grammars from "@speed-highlight/core/languages";
import { type ShjLanguageData, type ShjToken, tokenizeWith } from "@speed-highlight/core/tokenize";
import { blue, cyan, dim, green, magenta, type Paint, plain, red, yellow } from "./style.ts";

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

/** No style crosses a line end. An unknown language stays plain. */
export function highlight(code: string, language = ""): string {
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
