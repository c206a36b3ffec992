import { type Choices, type Host, messageOf, SkeinError } from "../../../core/index.ts";
import { readRole } from "./files.ts";

/** What taking a role on chooses. Checked now, so that an error can name the role's file. */
export function choicesOf(host: Host, folder: string, wanted: string): Choices {
  const { name, file, model, tools } = readRole(folder, wanted);
  const known = host.all("tool").map((tool) => tool.name);
  const resolve = (given: string): string => {
    const tool = known.find((each) => each.toLowerCase() === given.toLowerCase());
    // An MCP server's tools are known only once it is up.
    if (tool || given.startsWith("mcp__")) return tool ?? given;
    throw new Error(`there is no tool "${given}". The tools are: ${known.sort().join(", ")}.`);
  };
  try {
    if (model !== undefined) host.use("models").resolve(model);
    return { role: name, model, tools: tools?.map(resolve) };
  } catch (cause) {
    throw new SkeinError("usage", `Bad role in ${file}: ${messageOf(cause)}`, { cause });
  }
}
