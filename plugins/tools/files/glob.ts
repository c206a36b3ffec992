import { type Host, SkeinError, type ToolContext } from "../../../core/index.ts";
import { count } from "../../render/text.ts";
import { Listing } from "./listing.ts";
import { shownPath, splitGlob } from "./names.ts";
import { examine } from "./sources.ts";
import { walk } from "./walk.ts";

const MAX_FILES = 500;

export async function glob(
  host: Host,
  args: { pattern: string; path?: string },
  { workspace, signal, inlineLimit }: ToolContext,
): Promise<string> {
  const { folder, rest } = splitGlob(args.pattern, args.path);
  const root = host.use("paths").real(workspace, folder);
  const shown = shownPath(workspace, root);
  if (!examine(root, shown).isDirectory()) {
    throw new SkeinError("usage", `${shown} is a file, not a folder.`);
  }
  const shielded = host.find("permissions")?.shields({ tool: "glob", workspace, root });
  // Without `**`, a pattern cannot match below as many folders as it has slashes.
  const depth = rest.includes("**") ? Infinity : `${root}/${rest}`.split("/").length;
  const skip = (path: string): boolean => path.split("/").length > depth || !!shielded?.(path);
  const pattern = new Bun.Glob(rest);
  const listing = new Listing(inlineLimit, MAX_FILES);
  let left = 0;
  for await (const files of walk({ root, workspace, signal, skip })) {
    for (const { path, relative } of files) {
      if (pattern.match(relative) && !listing.add(shownPath(workspace, path))) left += 1;
    }
  }
  if (left > 0) return listing.show(`${count(left, "more file")}. Narrow the pattern or the path.`);
  return listing.show() || "No files match. To look in an ignored folder, give it as the path.";
}
