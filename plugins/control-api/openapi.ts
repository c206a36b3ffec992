// The OpenAPI document, from the routes and the very schemas that check their requests.
import * as z from "zod/mini";
import { FAILURES, type FailureCode } from "./errors.ts";
import type { Route } from "./route.ts";
import * as schemas from "./schemas.ts";

const EVERYWHERE: readonly FailureCode[] = [
  "usage",
  "unauthorized",
  "forbidden",
  "failed",
  "stopping",
];

const names = z.registry<{ id: string }>();
for (const [id, schema] of Object.entries(schemas)) names.add(schema, { id });

export function openApiDocument(routes: readonly Route[]): object {
  const byPath = Map.groupBy(routes, ({ path }) => `/v1${path.replace(/:(\w+)/g, "{$1}")}`);
  const paths = [...byPath].map(([path, group]) => [
    path,
    Object.fromEntries(group.map((route) => [route.method.toLowerCase(), operation(route)])),
  ]);
  const components = Object.entries(z.toJSONSchema(names, { io: "input", uri }).schemas).map(
    ([id, { $schema: _, $id: __, ...schema }]) => [id, schema],
  );
  return {
    openapi: "3.1.0",
    info: { title: "skein control API", version: "1" },
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: Object.fromEntries(components),
    },
  };
}

function operation(route: Route): object {
  const { name, summary, body, status = 200, failures = [] } = route;
  const codes = [...EVERYWHERE, ...failures, ...(body ? (["too_large"] as const) : [])];
  const refusals = [...Map.groupBy(codes, (code) => FAILURES[code].status)].map(([at, group]) => {
    const description = group.map((code) => `\`${code}\`: ${FAILURES[code].meaning}`).join(" ");
    return [at, { description, content: content(schemas.Failure) }];
  });
  return {
    operationId: name,
    summary,
    parameters: parameters(route),
    requestBody: body && { required: !body.safeParse({}).success, content: content(body) },
    responses: { [status]: success(route), ...Object.fromEntries(refusals) },
  };
}

function parameters({ method, path, query, answer }: Route): object[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const { properties = {} } = query ? z.toJSONSchema(query, { io: "input" }) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
  }));
  const resume = { name: "Last-Event-ID", in: "header", schema: { type: "integer", minimum: 0 } };
  return [...inPath, ...inQuery, ...(method === "GET" && answer === "events" ? [resume] : [])];
}

function success({ answer }: Route): object {
  if (answer === "file") {
    return { description: "A file.", content: { "*/*": { schema: { type: "string" } } } };
  }
  if (answer !== "events") return { description: "Done.", content: content(answer) };
  const description = "Server-sent events. The schema is that of each one's `data`.";
  return { description, content: content(schemas.Event, "text/event-stream") };
}

function content(schema: z.ZodMiniType, mediaType = "application/json"): object {
  return { [mediaType]: { schema: { $ref: uri(names.get(schema)?.id ?? "") } } };
}

function uri(id: string): string {
  return `#/components/schemas/${id}`;
}
