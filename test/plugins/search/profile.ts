// A scratch profile with the index and search loaded in this process.
import type { Session } from "../../../core/index.ts";
import type { SearchQuery } from "../../../plugins/contracts/index.ts";
import search from "../../../plugins/search/index.ts";
import sqlite from "../../../plugins/storage/sqlite/index.ts";
import { scratchFolder, testHost } from "../../support/host.ts";
import { type Item, type RecordOptions, writeRecord } from "../../support/records.ts";

export async function profile(records: Record<string, Item[]> = {}) {
  const folder = scratchFolder();
  const home = folder.path;
  const made = testHost(home);
  const { host } = made;
  for (const plugin of [sqlite, search]) await host.plugins.load(plugin);
  for (const [id, items] of Object.entries(records)) writeRecord(home, id, items);
  const find = async (query: string, more: SearchQuery = {}) =>
    (await host.use("search").find({ query, limit: 20, ...more })).results;
  return {
    ...folder,
    ...made,
    home,
    index: host.use("store").indexPath,
    write: (id: string, items: Item[], options?: RecordOptions) =>
      writeRecord(home, id, items, options),
    find,
    ids: async (query: string, more?: SearchQuery) =>
      (await find(query, more)).map(({ session_id }) => session_id),
    /** Calls a tool as a turn would, in an unsaved session by default, and gives its text. */
    async tool(name: string, args: object, session: Session = made.create(), inlineLimit = 32_000) {
      const tool = host.all("tool").find((known) => known.name === name);
      const output = await tool.run(args, { session, signal: AbortSignal.any([]), inlineLimit });
      return typeof output === "string" ? output : output.text;
    },
  };
}
