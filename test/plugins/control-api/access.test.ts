import { afterAll, beforeAll, expect, test } from "bun:test";
import { checkCaller } from "../../../plugins/control-api/access.ts";
import { fakeModel } from "../../support/fake-model.ts";
import { client, serve, type TestServer, TOKEN } from "../../support/server.ts";
import { terminal } from "../../support/terminal.ts";
import { until, world } from "../../support/world.ts";

const model = fakeModel();
const shared = world({ model });
let server: TestServer;
let id: string;
/** Every route that the server documents, the streams among them. */
let routes: [method: string, path: string][];

beforeAll(async () => {
  server = await serve(shared);
  id = await server.create({ title: "Private" });
  const { paths } = await server.get("/v1/openapi.json");
  routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, id)]),
  );
  routes.push(...routes.map(([method, path]) => [method, path.replace("/v1", "/page")]));
  routes.push(["GET", "/v1/openapi.json"], ["GET", "/v1/unknown"], ["POST", "/page/markdown"]);
});

afterAll(() => {
  shared[Symbol.dispose]();
  model[Symbol.dispose]();
});

async function refusals(list: typeof routes, headers: Record<string, string>) {
  const answers = new Set<string>();
  for (const [method, path] of list) {
    const body = method === "GET" ? undefined : { prompt: "hello" };
    const response = await server.request(method, path, { headers, body });
    expect(response.headers.get("access-control-allow-origin")).toBeNull();
    answers.add(`${response.status} ${(await response.json()).error?.code}`);
  }
  expect(model.requests).toEqual([]);
  expect((await server.get(`/v1/sessions/${id}`)).title).toBe("Private");
  return [...answers];
}

test.each(["", "Bearer wrong", `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(1)}`, `Basic ${TOKEN}`])(
  "every route answers 401 to the authorization %j",
  async (authorization) => {
    expect(routes.length).toBeGreaterThan(15);
    expect(await refusals(routes, { authorization })).toEqual(["401 unauthorized"]);
  },
);

test.each([
  { origin: "https://other.example" },
  { origin: "null" },
  { origin: "http://127.0.0.1:1" },
  { host: "other.example" },
  { host: "127.0.0.1.other.example" },
  { host: "other.example", origin: "http://other.example" },
])("every route answers 403 to %j, even with the token", async (headers) => {
  const page = [
    ["GET", "/"],
    ["GET", "/page.js"],
    ["POST", "/sign-in"],
    ["OPTIONS", "/v1/sessions"],
  ];
  expect(await refusals([...routes, ...page], headers)).toEqual(["403 forbidden"]);
});

test("the server's own origin works, also through a tunnel on another port", async () => {
  const tunnel = { host: "localhost:9", origin: "http://localhost:9" };
  for (const headers of [{ origin: server.url }, tunnel]) {
    expect((await server.request("GET", "/v1/sessions", { headers })).status).toBe(200);
  }
});

test("a server on every interface takes any address as its Host, but no name", () => {
  const calling = (host: string, on: string) => () => checkCaller(new Headers({ host }), on);
  expect(calling("192.0.2.7:80", "0.0.0.0")).not.toThrow();
  expect(calling("[2001:db8::1]:80", "[::]")).not.toThrow();
  expect(calling("other.example", "0.0.0.0")).toThrow("Host");
  expect(calling("192.0.2.7:80", "127.0.0.1")).toThrow("Host");
});

test("with no SKEIN_TOKEN, a token is made and shown, and the link does not hold it", async () => {
  using w = world();
  const { output } = w.spawn(["serve", "--port", "0"]);
  const [, url, link, token] = await until(() =>
    /Serving (\S+) .*\nPage: +(\S+)\nToken: (\w{32})\n/.exec(output.stdout),
  );
  expect(url).toStartWith("http://127.0.0.1:");
  expect(link).not.toContain(token);
  expect(await client(url, token).get("/v1/sessions")).toEqual({ sessions: [] });
});

test("the link's code is no token, works once, and is followed by a new one", async () => {
  const code = server.link.split("=")[1];
  expect((await client(server.url, code).call("GET", "/v1/sessions")).status).toBe(401);
  const redeem = (code: string) => client(server.url, "").call("POST", "/sign-in", { code });
  expect((await redeem(code)).body).toEqual({ token: TOKEN });
  expect((await redeem(code)).status).toBe(401);
  const [, next] = await until(() => /#code=(\w+)\n/.exec(server.output.stderr));
  expect((await redeem(next)).status).toBe(200);
  expect(server.output.stdout + server.output.stderr).not.toContain(TOKEN);
});

test("the model's commands do not inherit the token", async () => {
  const command = "printenv SKEIN_TOKEN || echo unset";
  using model = fakeModel([{ calls: [{ name: "bash", arguments: { command } }] }]);
  using w = world({ model });
  const full = await serve(w, ["--permissions", "full"]);
  await full.turn(await full.create(), "look");
  expect(model.requests[1].messages.at(-1).text.trim()).toBe("unset");
});

test.each([
  [["--host", "127.0.0.1:80"], TOKEN, "--host cannot be"],
  [[], "two words", "ASCII with no spaces"],
  [["--host", "0.0.0.0"], "short", "too short"],
  [["--model", "nowhere/x"], TOKEN, "nowhere"],
])("serve %j with the token %j is refused before it listens", async (flags, token, words) => {
  const { code, stderr } = await shared.run(["serve", "--port", "0", ...flags], {
    env: { SKEIN_TOKEN: token },
  });
  expect(stderr).toContain(words);
  expect(code).toBe(2);
});

test("a port that is in use is named, and beside the TUI it is only a warning", async () => {
  const { port } = new URL(server.url);
  const { code, stderr } = await shared.run(["serve", "--port", port]);
  expect(stderr).toContain(`127.0.0.1:${port}: it is in use`);
  expect(code).toBe(2);
  using t = terminal(shared, ["--serve", "--port", port]);
  await t.sees("The control API did not start");
});
