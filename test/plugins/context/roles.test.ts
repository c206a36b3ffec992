import { expect, test } from "bun:test";
import { toolWorld } from "../../support/calls.ts";

const REVIEWER =
  "---\ndescription: Finds bugs\nmodel: fake/big\ntools: [read, grep]\n---\nOnly review.\n";
const role = (name: string) => `../home/roles/${name}.md`;

function seen({ model }) {
  const { body } = model.requests.at(-1);
  const tools = body.tools.map((tool) => tool.function.name);
  return { model: body.model, tools, reviews: body.messages[0].content.includes("Only review.") };
}

test.each([
  ["clean", REVIEWER],
  ["from Windows", `\ufeff\r\n${REVIEWER.replaceAll("\n", "\r\n")}`],
  ["with a colon in a value", REVIEWER.replace("Finds bugs", "Use when: there are bugs")],
  ["typed loosely", "--- \nModel: fake/big\n\nTools: Read, Grep\n---\n\nOnly review."],
])("a role brings its prompt, model and tools, also on resume: %s", async (_, text) => {
  using w = toolWorld({ files: { [role("reviewer")]: text } });
  await w.run(["--session-id", "one", "--role", "Reviewer", "-p", "hi"]);
  await w.run(["--resume", "one", "-p", "again"]);
  expect(w.model.requests).toHaveLength(2);
  expect(seen(w)).toEqual({ model: "big", tools: ["grep", "read"], reviews: true });
});

test("leaving a role lifts its restriction, but never the user's own", async () => {
  using w = toolWorld({ files: { [role("reviewer")]: REVIEWER, [role("plain")]: "Be plain." } });
  const repl = (stdin: string, ...flags: string[]) => w.run(["--headless", ...flags], { stdin });
  const { stdout } = await repl("/role\n/role reviewer\nhi\n/role none\nhi\n");
  expect(stdout).toContain("  plain\n  reviewer  Finds bugs");
  expect(w.model.requests[0].body.tools).toHaveLength(2);
  expect(seen(w)).toMatchObject({ tools: expect.arrayContaining(["bash"]), reviews: false });
  await repl("/role plain\n/role none\nhi\n", "--tools", "read");
  expect(seen(w).tools).toEqual(["read"]);
});

test.each([
  ["---\ntool: read\n---\nx", /bad\.md: tool: unknown key/],
  ["---\ntools: reed\n---\nx", /bad\.md: there is no tool "reed"/],
  ["---\nmodel: nowhere/x\n---\nx", /bad\.md: .*nowhere/],
  ["---\ntools: read\nx", /bad\.md: .*no closing ---/],
  ["---\ntools: [read\n---\nx", /bad\.md: there is no tool "\[read"/],
  ['+++\ntools = ["read"]\n+++\nx', /bad\.md: .*must be YAML/],
  ['---\ntools = ["read"]\n---\nx', /bad\.md: .*must be YAML/],
  [undefined, /no role "bad"\. The roles are: good\./],
])("a bad role exits 2, names the cause and creates nothing: %j", async (text, message) => {
  using w = toolWorld({ files: { [role("good")]: "x", ...(text && { [role("bad")]: text }) } });
  const { code, stderr } = await w.run(["--role", "bad", "-p", "hi"]);
  expect(stderr).toMatch(message);
  expect([code, w.sessions()]).toEqual([2, []]);
});
