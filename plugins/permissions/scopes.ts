// How far "yes, for this session" reaches for a command. Unknown programs get no more than the
// very words that were approved.
import type { Word } from "./command-pattern.ts";

/** Programs that people use to look, test or check, with ever different arguments. */
const WHOLE = new Set(
  `basename cat cut date df diff dirname du echo eslint false file grep head jest jq ls mkdir mypy
  nl printenv ps pwd pytest realpath rg seq sleep sort stat tail tr tree true tsc uniq vitest wc
  which`.split(/\s+/),
);
/** Programs whose next word says what they will do. */
const BY_SUBCOMMAND = new Set(
  `biome bun bundle bunx cargo composer deno dotnet git go gradle ./gradlew just make mix mvn npm
  npx pip pnpm poetry ruff swift uv yarn`.split(/\s+/),
);
/** Subcommands whose next word says it. */
const RUNNERS = new Set(["run", "exec", "x", "dlx", "-m"]);
/** One use of these says nothing for the next. */
const WEIGHTY = new Set(
  "branch checkout clean config publish push rebase reset restore rm stash tag".split(" "),
);

/** The leading words that make other commands "the same kind", such as `npm run build`. */
export function familyOf(words: readonly Word[]): string | undefined {
  const [program = "", first = "", second = ""] = words.map((word) =>
    word.dynamic ? "" : word.text,
  );
  const isName = (text: string): boolean => /^\w[\w:.-]*$/.test(text);
  if (WHOLE.has(program)) return program;
  const python = /^python3?$/.test(program) && first === "-m";
  if (!python && !(BY_SUBCOMMAND.has(program) && isName(first))) return undefined;
  if (RUNNERS.has(first)) return isName(second) ? `${program} ${first} ${second}` : undefined;
  return WEIGHTY.has(first) ? undefined : `${program} ${first}`;
}

/** Words as one line, quoted so that different words never read the same. */
export function spell(words: readonly Word[]): string {
  const quoted = ({ text, dynamic }: Word): string =>
    dynamic || /^[^\s'"\\;&|<>*?$`]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  return words.map(quoted).join(" ");
}
