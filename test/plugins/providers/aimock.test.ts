// The adapters against a mock that others wrote, so that ours cannot share a misreading with them.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { LLMock } from "@copilotkit/aimock";
import { callsOf, textOf, userMessage } from "../../../core/index.ts";
import { APIS, result, rig } from "./rig.ts";

const ANSWER = "The file says hello, in a reply long enough for several chunks 🧶.";
const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 7 });

beforeAll(async () => {
  mock.on({ userMessage: "look", hasToolResult: true }, { content: ANSWER });
  mock.onMessage("look", {
    toolCalls: [
      { name: "read", arguments: '{"path":"a.txt"}' },
      { name: "read", arguments: '{"path":"b.txt"}' },
    ],
  });
  mock.onMessage("think", { reasoning: "Let me think it over.", content: "Thought about." });
  mock.onMessage("busy", {
    error: { message: "Slow down", type: "rate_limit_error" },
    status: 429,
  });
  mock.onMessage("drop", { content: ANSWER }, { truncateAfterChunks: 4, latency: 1 });
  await mock.start();
});
afterAll(() => mock.stop());

describe.each(APIS)("%s", (api) => {
  test("makes calls, and answers once it has their results", async () => {
    const { ask, shown } = await rig(api, mock.url);
    const reply = await ask([userMessage("look")]);
    expect(reply.stop).toBe("tool_calls");
    expect(callsOf(reply).map((call) => call.arguments)).toEqual([
      { path: "a.txt" },
      { path: "b.txt" },
    ]);
    const answer = await ask([
      userMessage("look"),
      reply,
      ...callsOf(reply).map(({ id }) => result(id, "hello")),
    ]);
    expect([textOf(answer), shown.text, answer.stop]).toEqual([ANSWER, ANSWER, "end"]);
  });

  // The mock sends `reasoning_content` where Ollama's own source has `thinking`.
  test.skipIf(api === "ollama")("keeps reasoning apart from the answer", async () => {
    const { ask, shown } = await rig(api, mock.url);
    await ask([userMessage("think")]);
    expect(shown).toEqual({ reasoning: "Let me think it over.", text: "Thought about." });
  });

  test.each(["busy", "drop"])("would try again after %s", async (prompt) => {
    expect((await (await rig(api, mock.url)).failure([userMessage(prompt)])).kind).toBe(
      "transient",
    );
  });
});
