import { SkeinError } from "../../core/index.ts";
import type { CommandInput } from "../contracts/index.ts";

/** Words after a command that takes none were meant to change what it does, so it must not run. */
export function refuseArguments({ args }: CommandInput, command: string, advice: string): void {
  if (args.length > 0)
    throw new SkeinError("usage", `${command} does not take "${args[0]}". ${advice}`);
}
