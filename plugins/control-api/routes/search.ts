// Searching every session. It asks the service, since the page needs the highlights.
import * as z from "zod/mini";
import { about } from "../errors.ts";
import { whole, words } from "../parameters.ts";
import { type Route, route } from "../route.ts";
import * as schemas from "../schemas.ts";

/** As the shell reads it: `Tool result` is `tool_result`. */
const spelledAsRole = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/, "_");

const roleFilter = z.pipe(
  z.pipe(
    words("Any of `user`, `assistant` and `tool_result`, with commas between."),
    z.transform((list): string[] | undefined =>
      list?.split(",").map(spelledAsRole).filter(Boolean),
    ),
  ),
  z.optional(z.array(z.enum(["user", "assistant", "tool_result"]))),
);

export const searchRoutes: Route[] = [
  route({
    method: "GET",
    path: "/search",
    name: "searchSessions",
    summary: "Search all sessions, as `skein search` does",
    query: z.strictObject({
      query: words("With none, the most recent sessions."),
      role_filter: z.optional(roleFilter),
      limit: whole("How many sessions. 3 by default.", 1, 1_000),
    }),
    answer: schemas.SearchResult,
    async handle({ host, forPage, query: { query, role_filter: roles, limit } }) {
      const found = await about("query", () => host.use("search").find({ query, roles, limit }));
      // Parsing drops what the schema does not name.
      return forPage ? found : schemas.SearchResult.parse(found);
    },
  }),
];
