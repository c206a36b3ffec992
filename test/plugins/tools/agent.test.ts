import { expect, test } from "bun:test";
import { textOf } from "../../../core/index.ts";
import agent from "../../../plugins/tools/agent/index.ts";
import { calling, toolWorld } from "../../support/calls.ts";
import { call, inOrder, say, scratchFolder, testHost } from "../../support/host.ts";
import { until } from "../../support/world.ts";

const delegate = (prompt: string) => calling(["agent", { prompt }]);
const toolsOf = ({ body }) => body.tools.map((tool) => tool.function.name);

test("a sub-agent has its own record, no wider powers, and returns its answer", async () => {
  using w = toolWorld();
  w.script.push(
    delegate("look around"),
    calling(["write", { path: "a", content: "x" }]),
    "found it",
  );
  await w.run(["--session-id", "top", "--tools", "agent,write", "-p", "private context"]);
  const [{ text, details }] = w.results("top");
  expect(text).toBe("found it");
  expect(w.entries(details.session_id)[0]).toMatchObject({
    source: "tool",
    parent: { id: "top", relation: "agent" },
    root: { id: "top" },
  });
  expect(w.results(details.session_id)[0].text).toContain("needs approval");
  expect(toolsOf(w.model.requests[1])).toEqual(["agent", "write"]);
  expect(w.model.requests[1].raw).not.toContain("private context");
  expect((await w.run(["session", "verify", details.session_id])).code).toBe(0);
});

test("what a sub-agent used counts in its parent's result and in the list", async () => {
  using w = toolWorld();
  w.script.push(delegate("look around"), "found it", "done");
  const { stdout } = await w.run(["--session-id", "top", "--json", "-p", "go"]);
  const replies = w
    .sessions()
    .flatMap((id) => w.entries(id))
    .filter(({ message }) => message?.role === "assistant");
  expect(replies).toHaveLength(3);
  const input_tokens = replies.reduce((sum, { message }) => sum + message.usage.input_tokens, 0);
  expect(JSON.parse(stdout.trim().split("\n").at(-1)).usage).toMatchObject({ input_tokens });
  const { sessions } = await w.json(["session", "list"]);
  expect(sessions).toMatchObject([{ id: "top", usage: { input_tokens } }]);
});

test("sub-agents go two deep and no further", async () => {
  using w = toolWorld();
  w.script.push(delegate("one"), delegate("two"), delegate("three"));
  await w.run(["--session-id", "top", "-p", "go"]);
  const offered = w.model.requests.slice(0, 3).map((request) => toolsOf(request).includes("agent"));
  expect(offered).toEqual([true, true, false]);
  expect(
    w
      .sessions()
      .map((id) => w.entries(id)[0].root?.id)
      .sort(),
  ).toEqual(["top", "top", undefined]);
});

test("a sub-agent's failure goes back to the model, and an interrupt stops both", async () => {
  using w = toolWorld();
  w.script.push(delegate("one"), { error: { status: 400 } }, delegate("two"), { stall: true });
  const { child, done } = w.spawn(["--session-id", "top", "-p", "go"]);
  await until(() => w.model.requests.length === 4);
  child.kill("SIGINT");
  expect((await done).code).toBe(130);
  const [failed, stopped] = w.results("top");
  expect(failed).toMatchObject({
    is_error: true,
    text: expect.stringContaining("Scripted failure"),
  });
  expect(w.entries(stopped.details.session_id).at(-1).data.status).toBe("interrupted");
});

test("the user approves a sub-agent's calls, once for the whole session, under the turn's ceiling", async () => {
  using home = scratchFolder();
  const replies = [
    [call(["agent", { prompt: "first" }]), call(["act"]), say("a")],
    [call(["act"])],
    [call(["agent", { prompt: "second" }]), call(["act"]), say("b")],
  ];
  const { host, create } = testHost(home.path, inOrder(...replies.flat()));
  await host.plugins.load(agent);
  const modes = [];
  host.tool({
    name: "act",
    description: "Acts.",
    parameters: { type: "object" },
    access: "execute",
    run: (_, { permissions }) => String(modes.push(permissions)),
  });
  host.guard("tool.call", ({ name }) => (name === "act" ? { ask: "May I?" } : undefined));
  const askers = [];
  const user = {
    async approve({ session }) {
      askers.push(session.header.source);
      return { allow: "session" };
    },
  };
  const session = create();
  await session.choose({ permissions: "full" });
  await (await session.start({ prompt: "go", user, ceiling: "edits" })).result;
  expect(askers).toEqual(["tool"]);
  expect(modes).toEqual(["edits", "edits", "edits"]);
  expect(textOf(session.state.context.at(-2).message)).toBe("b");
});

test("permissions that the user takes back are taken from a running sub-agent too", async () => {
  using home = scratchFolder();
  const replies = [call(["agent", { prompt: "work" }]), call(["act"]), call(["act"]), say("a")];
  const { host, create } = testHost(home.path, inOrder(...replies));
  await host.plugins.load(agent);
  const session = create();
  const modes = [];
  host.tool({
    name: "act",
    description: "Acts.",
    parameters: { type: "object" },
    access: "execute",
    async run(_, { permissions }) {
      modes.push(permissions);
      await session.choose({ permissions: "read-only" });
    },
  });
  await session.choose({ permissions: "full" });
  await (await session.start({ prompt: "go" })).result;
  expect(modes).toEqual(["full", "read-only"]);
});
