import { expect, test } from "bun:test";
import { join } from "node:path";
import { world } from "../../support/world.ts";
import { install, saying, typeErrors } from "./support.ts";

// Plugins in the wild import these. Add to the lists; never take from them.
const VALUES =
  "BusyError ProviderError SkeinError callsOf definePlugin inert modelName replay seqOf textOf titleOf userMessage";
const TYPES = `
  Access Adapter Approval AssistantMessage Awaitable Catalog CatalogQuery Change Changes Check
  Choices Command CommandCall CommandContext CommandInput CommandOption Commands CompactionStep
  Config ContextItem Decision Delta Draft Edit Endpoint Endpoints Entry EntryOf ErrorCode Events
  Exporter FailureKind Finding Flags FooterItem Gauge GuardedCall Guards Header Holder Host
  ImageBlock ImportFacts ImportFormat ImportPlace ImportStep ImportedRow Importer InputBlock
  Invocation Json JsonObject LaunchContext Launcher Layer Limits Line LiveEvent Look Message
  MessageStep Model ModelCall ModelDirectory ModelRequest Models Notice OfferedModel Option
  Outcome Outgoing Pass Paths PermissionMode Permissions Plugin PluginDraft Pressure Progress
  Provider ReasoningBlock Registry Reply ReplyBlock Repositories Repository ResultEvent Roles
  Schema Search SearchHit SearchMatch SearchQuery SearchResult Section Services Session
  SessionSummary Sessions Setup StandardSchema State StopReason Store Surface Task Terminal
  TextBlock Tier Tool ToolCall ToolContext ToolOutput ToolResultMessage ToolSchema Transforms
  Turn TurnOptions TurnResult Undo Usage User UserMessage Verdict WireEntry WireEvent Writer`;

test("skein/plugin gives exactly the promised values", async () => {
  using w = world();
  install(
    w,
    "names.ts",
    `import * as api from "skein/plugin";\n${saying("names", 'Object.keys(api).sort().join(" ")')}`,
  );
  expect((await w.run(["names"])).stdout).toBe(`${VALUES}\n`);
});

test("a plugin's own errors are treated as skein's are", async () => {
  using w = world();
  const refuse = '{ throw new SkeinError("usage", "Not like that.") }';
  install(
    w,
    "strict.ts",
    `import { SkeinError } from "skein/plugin";\n${saying("strict", refuse)}`,
  );
  expect(await w.run(["strict"])).toEqual({ code: 2, stdout: "", stderr: "Not like that.\n" });
});

test("the types have every promised name, catch mistakes, and merge a plugin's own", async () => {
  using w = world();
  const { path } = await w.json(["plugin", "new", "./typed"]);
  const names = `${VALUES} ${TYPES}`.trim().split(/\s+/);
  w.write(join(path, "names.ts"), `export type { ${names.join(", ")} } from "skein/plugin";`);
  w.write(
    join(path, "merging.ts"),
    `import { definePlugin } from "skein/plugin";
    declare module "skein/plugin" {
      interface Events { tick: { at: number } }
      interface Services { clock: { now(): number } }
      interface Registry { alarm: { name: string; at: number } }
    }
    export default definePlugin({
      name: "clock",
      needs: ["clock", "config"],
      settings: { type: "object", properties: { zone: { type: "string" } }, required: ["zone"] },
      setup(host, { zone }) {
        host.on("tick", ({ at }) => host.register("alarm", { name: zone, at }));
        host.emit("tick", { at: host.use("clock").now() });
        host.register("command", { name: "a", summary: "", run: () => host.use("config").home });
        // @ts-expect-error
        host.emit("tick", { at: zone });
        // @ts-expect-error
        host.use("calendar");
        // @ts-expect-error
        host.register("command", { name: "no run" });
        // @ts-expect-error
        host.on("turn.end", ({ session }) => session.nothing);
      },
    });`,
  );
  expect(typeErrors(path)).toBe("");
});
