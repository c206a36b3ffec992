// Recognising a project that has moved, by its remote or its first commit.
import type { Host } from "../../core/index.ts";
import type { SessionSummary } from "../contracts/index.ts";
import { isFolder } from "./places.ts";

/** Sessions of this project that began in a place that is now gone. Newest first. */
export async function movedHere(host: Host, workspace: string): Promise<SessionSummary[]> {
  const here = host.find("repositories")?.of(workspace);
  if (!here?.origin) return [];
  const places = Map.groupBy(await host.use("catalog").list(), ({ repository }) => repository);
  const found: SessionSummary[] = [];
  for (const [path, summaries] of places) {
    if (path === null || path === here.path || isFolder(path) || !summaries[0]) continue;
    const { state } = await host.sessions.open(summaries[0].id, { surface: "the picker" });
    if (state.setup?.repository?.origin === here.origin) found.push(...summaries);
  }
  return found.sort((a, b) => (a.updated_at < b.updated_at ? 1 : -1));
}
