import { expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { builtinModules } from "node:module";
import { join } from "node:path";
import { ROOT } from "../../../build/compile.ts";
import { fakeModel } from "../../support/fake-model.ts";
import { world } from "../../support/world.ts";
import { install, listed, plugin, results, saying, tool } from "./support.ts";

test("a file dropped in the profile gives the model a tool, and the record outlives it", async () => {
  using model = fakeModel([{ calls: [{ name: "shout" }] }, "heard", "again"]);
  using w = world({ model });
  const file = install(w, "shout.ts", plugin("shout", tool("shout", '() => "HELLO"')));
  const first = await w.json(["-p", "go"]);
  expect(results(model)).toEqual(["HELLO"]);

  rmSync(file);
  expect((await w.json(["-r", first.session_id, "-p", "more"])).text).toBe("again");
  expect(results(model)).toEqual(["HELLO"]);
  expect((await w.run(["session", "verify", first.session_id])).code).toBe(0);
});

test("a plugin can add a prompt section and a format to import", async () => {
  using model = fakeModel();
  using w = world({ model, files: { "diary.jsonl": '{"wrote":"Dear walrus"}\n' } });
  const body = `host.register("section", { name: "tone", text: () => "Speak like a pirate." });
    host.register("importer", { name: "diary", load: () => ({
      recognises: (row) => "wrote" in row,
      map: (row) => ({ steps: [{ message: userMessage(row.wrote) }] }),
    }) });`;
  install(w, "diary.ts", `import { userMessage } from "skein/plugin";\n${plugin("diary", body)}`);
  const { imported } = await w.json(["import", "diary.jsonl"]);
  await w.run(["-r", imported[0].session_id, "-p", "go on"]);
  expect(model.requests[0].raw).toMatch(/Speak like a pirate.*Dear walrus/);
});

test("plugins come from the profile, the config and the flag, and the most particular wins", async () => {
  using w = world({ config: '[plugins]\npaths = ["~/elsewhere/who.ts"]' });
  install(w, "who.ts", saying("who", '"profile"'));
  expect(await w.run(["who"])).toMatchObject({
    stdout: "profile\n",
    stderr: expect.stringContaining("no such file"),
  });
  w.write("../elsewhere/who.ts", saying("who", '"config"'));
  expect((await w.run(["who"])).stdout).toBe("config\n");
  w.write("draft/index.ts", saying("who", '"flag"'));
  expect((await w.run(["who", "--plugin", "draft"])).stdout).toBe("flag\n");
  const found = await listed(w, "who", ["--plugin", "draft"]);
  expect(found.map(({ origin, status }) => `${origin} ${status}`)).toEqual([
    "profile replaced",
    "config replaced",
    "flag loaded",
  ]);
  expect(found[2]).toMatchObject({ registered: ["command who"], load_ms: expect.any(Number) });
  const missing = await w.run(["who", "--plugin", "nowhere.ts"]);
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining("nowhere.ts")]);
});

test("a plugin can have its own node_modules, and what is no plugin is passed over", async () => {
  using w = world();
  const text = `import { LRUCache } from "lru-cache";\n${saying("cached", "String(new LRUCache({ max: 7 }).max)")}`;
  install(w, "cached/src/main.ts", `\ufeff${text.replaceAll("\n", "\r\n")}`);
  install(w, "cached/package.json", '{ "name": "cached", "exports": "./src/main.ts" }');
  const modules = join(w.home, "plugins/cached/node_modules/lru-cache");
  cpSync(join(ROOT, "node_modules/lru-cache"), modules, { recursive: true });
  for (const name of ["_shared.ts", "a.test.ts", "types.d.ts", "README.md", ".hidden.ts"]) {
    install(w, name, "throw new Error('not a plugin')");
  }
  expect(await w.run(["cached"])).toEqual({ code: 0, stdout: "7\n", stderr: "" });
});

test("a plugin can use every built-in module and start a worker, though skein itself does not", async () => {
  using w = world();
  const names = builtinModules.filter((name) => !name.startsWith("_"));
  install(w, "_worker.ts", 'postMessage("from the worker");');
  const source = `
    const refused = [];
    for (const name of ${JSON.stringify(names)}) await import(name).catch(() => refused.push(name));
    const worker = new Worker(new URL("_worker.ts", import.meta.url).href);
    const { data } = await new Promise((resolve) => worker.addEventListener("message", resolve));
    worker.terminate();
    ${saying("probe", "JSON.stringify({ refused, data })")}`;
  install(w, "probe.ts", source);
  expect(JSON.parse((await w.run(["probe"])).stdout)).toEqual({
    refused: [],
    data: "from the worker",
  });
});

test("settings are checked against the plugin's schema, and get its defaults", async () => {
  const schema = `settings: { type: "object", additionalProperties: false, required: ["who"],
    properties: { who: { type: "string" }, times: { type: "integer", default: 2 } } },`;
  using w = world();
  install(w, "greet.ts", saying("greet", "settings.who.repeat(settings.times)", schema));
  const unset = await w.run(["plugin", "list"]);
  expect([unset.code, unset.stderr]).toEqual([0, expect.stringContaining("plugins.greet.who")]);

  const config = w.write(join(w.home, "config.toml"), '[plugins.greet]\nwho = "ho"');
  expect((await w.run(["greet"])).stdout).toBe("hoho\n");
  w.write(config, "[plugins.greet]\nwho = 1");
  const bad = await w.run(["greet"]);
  expect(bad.code).toBe(2);
  expect(bad.stderr).toStartWith(`Bad setting in ${config}: plugins.greet.who`);
});

test("a plugin waits for a service that a later one provides, and a missing one is named", async () => {
  using w = world();
  install(w, "a.ts", saying("a", 'host.use("clock")', 'needs: ["clock"],'));
  const alone = await w.run(["plugin", "list"]);
  expect(alone.stderr).toMatch(/Plugin "a" .* No plugin provides the "clock" service/);
  install(w, "b.ts", plugin("b", 'host.provide("clock", "noon")'));
  expect(await w.run(["a"])).toEqual({ code: 0, stdout: "noon\n", stderr: "" });
});

test("a disabled built-in is gone, and its own settings are still no mistake", async () => {
  using model = fakeModel();
  using w = world({ model, config: '[plugins]\ndisable = ["models", "audit"]' });
  expect((await listed(w, "models"))[0].status).toBe("disabled");
  expect((await w.run(["session", "--help"])).stdout).not.toContain("verify");
  expect((await w.run(["-p", "hi"])).stderr).toContain('No plugin provides the "models" service');

  w.write(join(w.home, "config.toml"), 'modle = "a/b"\n[plugins]\ndisable = ["models"]');
  const typo = await w.run(["plugin", "list"]);
  expect([typo.code, typo.stderr]).toEqual([2, expect.stringContaining("modle: unknown key")]);
});

test("every built-in can be disabled, even all at once", async () => {
  using w = world();
  const names = (await w.json(["plugin", "list"])).plugins.map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
  const tables = ["providers", "storage", "compaction", "permissions", "mcp"].map(
    (key) => `[${key}]`,
  );
  const config = ['model = "a/b"', ...tables, "[plugins]", `disable = ${JSON.stringify(names)}`];
  w.write(join(w.home, "config.toml"), config.join("\n"));
  const { plugins } = await w.json(["plugin", "list"]);
  expect(plugins.map(({ status }) => status)).toEqual(names.map(() => "disabled"));
});

test("a plugin replaces the built-in of its name, which returns if it fails", async () => {
  using w = world();
  install(w, "mine.ts", saying("audit", '"mine"'));
  expect((await w.run(["audit"])).stdout).toBe("mine\n");
  expect((await w.run(["session", "--help"])).stdout).not.toContain("verify");

  install(w, "mine.ts", plugin("audit", 'throw new Error("oops")'));
  expect((await listed(w, "audit")).map(({ status }) => status)).toEqual(["loaded", "failed"]);
});

test("a plugin that is disabled by its file's name never runs", async () => {
  using w = world({ config: '[plugins]\ndisable = ["fatal", "gone"]' });
  install(w, "fatal.ts", "process.exit(9)");
  const { code, stderr } = await w.run(["plugin", "list"]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^.*names "gone", but there is no such plugin.*\n$/);
});

test.each([
  ['disabled = ["audit"]', "plugins.disabled: expected a plugin's table"],
  ['disable = "audit"', "plugins.disable"],
  ['disable = ["loader"]', "cannot be disabled"],
  ["[plugins.audit]\nx = 1", "takes no settings"],
])("[plugins] with %j is refused, with the reason", async (line, reason) => {
  using w = world({ config: `[plugins]\n${line}` });
  const { code, stderr } = await w.run(["plugin", "list"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
