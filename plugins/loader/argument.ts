import { SkeinError } from "../../core/index.ts";
import type { CommandInput } from "../contracts/index.ts";

/** The one argument of `skein plugin VERB`. */
export function soleArgument(verb: string, wanted: string, { args }: CommandInput): string {
  const [first] = args;
  if (first && args.length === 1) return first;
  const help = `See "skein plugin ${verb} --help".`;
  throw new SkeinError("usage", `"plugin ${verb}" takes one argument: ${wanted}. ${help}`);
}
