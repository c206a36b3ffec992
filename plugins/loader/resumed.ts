// A session resumed from another folder gets its own workspace's plugins and settings.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { claimedType, entryOn, type Host, isSafeName } from "../../core/index.ts";

/** The workspace of the session that the flags name, when starting there would make a difference. */
export async function otherWorkspace(host: Host): Promise<string | undefined> {
  const { flags, workspace: launched } = host.use("invocation");
  const store = host.find("store");
  // An id that names no session is the launcher's to report.
  const id =
    flags.sessionId ?? (await host.sessions.resolve(flags.resume ?? "").catch(() => undefined));
  if (!store || id === undefined || !isSafeName(id)) return undefined;
  for await (const line of store.readBack(id)) {
    const claim = claimedType(String.fromCharCode(...line.bytes.subarray(0, 96)));
    const entry = claim === "setup" || claim === "snapshot" ? entryOn(line) : undefined;
    const setup =
      entry?.type === "snapshot" ? entry.state.setup : entry?.type === "setup" && entry.setup;
    if (!setup) continue;
    const { workspace } = setup;
    const matters = host.use("config").workspace
      ? existsSync(workspace)
      : existsSync(join(workspace, ".skein"));
    return workspace !== launched && matters ? workspace : undefined;
  }
  return undefined;
}
