import type { Host, ToolContext, ToolOutput } from "../../../core/index.ts";
import { count } from "../../render/text.ts";
import { applyChange, type Change, openTarget, planChange } from "./change.ts";

interface Write {
  path: string;
  content: string;
}

export async function planWrite(
  host: Host,
  workspace: string,
  { path, content }: Write,
): Promise<Change> {
  return planChange(host, await openTarget(host, workspace, path), Buffer.from(content));
}

export async function write(host: Host, args: Write, context: ToolContext): Promise<ToolOutput> {
  const change = await planWrite(host, context.workspace, args);
  const { before, after, shown } = change;
  const details = await applyChange(host, context.session, change);
  const lines = count(args.content.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0, "line");
  // `read` hides line endings, so the model cannot know that it has changed them.
  const endings = before?.includes("\r\n") && !after.includes("\r\n");
  const remark = endings ? " It had CRLF line endings and now has LF; edit would keep them." : "";
  return { text: `${before ? "Replaced" : "Created"} ${shown} (${lines}).${remark}`, details };
}
