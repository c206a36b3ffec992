// What each way of searching is asked, and what it answers with.
import type { Lineage, Period, SearchHit, SearchMatch, SearchQuery } from "../contracts/index.ts";

/** A query with its defaults filled in. */
export interface Asked extends Pick<SearchQuery, "roles"> {
  text: string;
  limit: number;
  periods?: Period[];
}

export const HITS_PER_SESSION = 3;

export function matchOf(root: Lineage, session = root.id, hits: SearchHit[] = []): SearchMatch {
  const { id, title, workspace, updated_at } = root;
  const child = session === id ? {} : { hit_session_id: session };
  return { session_id: id, ...child, title, workspace, updated_at, hits };
}
