// Whether a workspace's `.skein/` applies: only once the user has trusted exactly what it holds.
import { readdirSync } from "node:fs";
import { type Host, messageOf, type User } from "../../core/index.ts";
import { differences, fingerprint } from "./fingerprint.ts";
import { listDifferences, RIGHTS, readTrusted, type Subject, saveTrusted } from "./trust.ts";

/** Says why when it does not. */
export async function admit(host: Host, subject: Subject, user?: User): Promise<boolean> {
  const skip = (why: string): false => {
    host.emit("notice", { level: "warning", text: `Skipped ${subject.folder}: ${why}` });
    return false;
  };
  try {
    if (readdirSync(subject.folder).length === 0) return false;
    const problem = await objection(subject, user);
    return !problem || skip(`it ${problem}. Review it, then run "skein trust" in that workspace.`);
  } catch (error) {
    return skip(messageOf(error));
  }
}

async function objection(subject: Subject, user?: User): Promise<string | undefined> {
  const { workspace, folder } = subject;
  const trusted = readTrusted(subject);
  const problem = trusted ? "has changed since you trusted it" : "is not trusted";
  // With nobody to ask, a stranger's folder is not even read.
  if (!trusted && !user) return problem;
  const now = fingerprint(workspace, folder, trusted);
  const changes = differences(trusted ?? {}, now);
  if (changes.length > 0) {
    const question = `${folder} ${problem}:\n${listDifferences(changes)}\n${RIGHTS}\nTrust it?`;
    if (!(await user?.confirm(question))) return problem;
    // The answer is about what was listed, and the question may have stood for hours.
    if (differences(now, fingerprint(workspace, folder, now)).length > 0) {
      return "changed while you were being asked";
    }
  }
  if (!Bun.deepEquals(trusted, now)) saveTrusted(subject, now);
  return undefined;
}
