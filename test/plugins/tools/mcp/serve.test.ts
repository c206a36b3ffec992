import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { EXECUTABLE } from "../../../../build/compile.ts";
import { fakeModel } from "../../../support/fake-model.ts";
import { jsonLines, world } from "../../../support/world.ts";
import { install, plugin } from "../../loader/support.ts";

test.each(["legacy", "auto"])(
  "a client that negotiates as %s can search and recall, and changes nothing",
  async (mode) => {
    using model = fakeModel(["The walrus key is under the mat."]);
    using w = world({ model });
    const { session_id: id } = await w.json(["-p", "Where is the walrus key?"]);
    const record = w.read(w.recordPath(id));
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(
      new StdioClientTransport({ command: EXECUTABLE, args: ["mcp"], env: w.env, cwd: w.root }),
    );
    const call = async (name: string, args: object) => {
      const { content, isError } = await client.callTool({ name, arguments: args });
      return `${isError ? "error: " : ""}${content[0].text}`;
    };
    try {
      const { tools } = await client.listTools();
      expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]).sort()).toEqual(
        [
          ["recall", true],
          ["session_search", true],
        ],
      );
      const found = JSON.parse(await call("session_search", { query: "walrus" }));
      expect(found).toMatchObject({ current_session_id: null, results: [{ session_id: id }] });
      expect(await call("recall", { session_id: id, query: "mat" })).toContain("under the mat");
      expect(await call("recall", { query: "mat" })).toMatch(/^error: .*session_id/);
      expect(await call("recall", { session_id: "nothing", query: "mat" })).toStartWith("error: ");
      expect(await call("bash", { command: "true" }).catch(String)).toContain("not found");
    } finally {
      await client.close();
    }
    expect([w.sessions(), w.read(w.recordPath(id))]).toEqual([[id], record]);
  },
);

test("piped requests are all answered, and nothing else reaches stdout", async () => {
  using w = world();
  install(w, "loud.ts", plugin("loud", 'console.log("hello")'));
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "sh", version: "1" },
  };
  const lines = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "session_search", arguments: {} } },
  ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  const { code, stdout } = await w.run(["mcp"], { stdin: `not json\n${lines.join("\r\n")}\n` });
  expect([code, jsonLines(stdout).map(({ id, error }) => error ?? id)]).toEqual([0, [1, 2]]);
});
