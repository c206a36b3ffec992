import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isSafeName, SkeinError } from "../../core/index.ts";
import type { Config } from "../contracts/index.ts";

export type Profile = Pick<Config, "profile" | "home" | "file">;

export function findProfile(flag: string | undefined): Profile {
  const root = resolve(process.env.SKEIN_HOME || join(homedir(), ".skein"));
  const profile = flag ?? (process.env.SKEIN_PROFILE || "default");
  if (!isSafeName(profile)) {
    const rule = 'Use letters, digits, ".", "_" and "-", starting with a letter or digit.';
    throw new SkeinError("usage", `${JSON.stringify(profile)} is not a profile name. ${rule}`);
  }
  const home = profile === "default" ? root : join(root, "profiles", profile);
  return { profile, home, file: join(home, "config.toml") };
}
