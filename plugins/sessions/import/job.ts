import type { Host } from "../../../core/index.ts";
import type { Remarks } from "./remarks.ts";
import type { Source } from "./source.ts";

/** What became of one conversation. */
export interface Landed {
  session_id: string;
  title: string;
  status: "new" | "updated" | "unchanged";
}

/** What the importing of one file needs. */
export interface Job {
  host: Host;
  source: Source;
  remarks: Remarks;
  surface: string;
  /** For a source that names none. */
  workspace: string;
}
