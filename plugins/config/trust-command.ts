// `skein trust`.
import { join } from "node:path";
import { SkeinError } from "../../core/index.ts";
import type { CommandCall, Outcome } from "../contracts/index.ts";
import { differences, fingerprint } from "./fingerprint.ts";
import { workspaceFolder } from "./profile.ts";
import { listDifferences, RIGHTS, readTrusted, revokeTrust, saveTrusted } from "./trust.ts";

export function runTrust(home: string, { workspace, options }: CommandCall): Outcome {
  const subject = { home, workspace, folder: join(workspace, ".skein") };
  if (options.revoke) {
    revokeTrust(subject);
    const data = { workspace, trusted: false, changes: [] };
    return { text: `${subject.folder} is not trusted now.`, data };
  }
  if (!workspaceFolder(workspace)) {
    const what = `${workspace} has no .skein folder of its own, so there is nothing to trust.`;
    throw new SkeinError("usage", `${what} Run this in the workspace, or give --cwd.`);
  }
  const trusted = readTrusted(subject);
  const now = fingerprint(workspace, subject.folder, trusted);
  const changes = differences(trusted ?? {}, now);
  saveTrusted(subject, now);
  const text =
    changes.length === 0
      ? `${subject.folder} is trusted already.`
      : `Trusted ${subject.folder}, until it changes:\n${listDifferences(changes)}\n${RIGHTS}`;
  return { text, data: { workspace, trusted: true, changes } };
}
