import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE } from "../../../build/compile.ts";
import { type World, world } from "../../support/world.ts";
import { install, saying, typeErrors } from "./support.ts";

const scripts = (w: World) =>
  Object.fromEntries(
    ["preinstall", "install", "postinstall", "prepare"].map((name) => [name, `: > ${w.root}/ran`]),
  );

/** A registry on the loopback address. Each package is its package.json and its files. */
function registry(...packages: [manifest: { name: string; version: string }, files: object][]) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch({ url }) {
      const path = decodeURIComponent(new URL(url).pathname.slice(1));
      const tarball = packages[Number(/^(\d+)\.tgz$/.exec(path)?.[1])];
      if (tarball) {
        const files = Object.entries({ ...tarball[1], "package.json": JSON.stringify(tarball[0]) });
        const entries = Object.fromEntries(files.map(([name, text]) => [`package/${name}`, text]));
        return new Response(await new Bun.Archive(entries, { compress: "gzip" }).bytes());
      }
      const versions = packages.flatMap(([manifest], at) =>
        manifest.name === path
          ? [[manifest.version, { ...manifest, dist: { tarball: `${server.url}${at}.tgz` } }]]
          : [],
      );
      if (versions.length === 0) return new Response("{}", { status: 404 });
      const tags = { latest: versions.at(-1)[0] };
      return Response.json({
        name: path,
        "dist-tags": tags,
        versions: Object.fromEntries(versions),
      });
    },
  });
  return server;
}

/** `skein plugin add`, on a machine that has git but neither Bun nor Node. */
function add(w: World, source: string, server: { url: URL }) {
  const bin = join(w.root, "bin");
  if (!existsSync(bin)) {
    mkdirSync(bin);
    symlinkSync(Bun.which("git"), join(bin, "git"));
  }
  return w.run(["plugin", "add", source], {
    env: { PATH: bin, NPM_CONFIG_REGISTRY: server.url.href },
  });
}

test("a new plugin loads, has types, and passes its test with only the binary", async () => {
  using w = world();
  const { path } = await w.json(["plugin", "new", "2-words"]);
  expect(path).toBe(join(w.home, "plugins/2-words"));
  const { stdout, stderr } = await w.run(["plugin", "list"]);
  expect([stdout, stderr]).toEqual([
    expect.stringMatching(/2-words +profile +[\d.]+ ms +tool _2_words_count/),
    "",
  ]);
  expect(typeErrors(path)).toBe("");

  const runTest = () =>
    Bun.spawnSync([EXECUTABLE, "test"], { cwd: path, env: { BUN_BE_BUN: "1", HOME: w.root } });
  const passing = runTest();
  expect([passing.exitCode, `${passing.stderr}`]).toEqual([0, expect.stringContaining("1 pass")]);
  w.write(join(path, "index.ts"), "throw new Error('mine')");
  expect(`${runTest().stderr}`).toContain("did not load: mine");

  w.write(join(path, "skein.d.ts"), "stale");
  await w.run(["plugin", "new", "2-words"]);
  expect(w.read(join(path, "skein.d.ts"))).toContain('declare module "skein/plugin"');
  expect(w.read(join(path, "index.ts"))).toContain("mine");
});

test.each([[[]], [["a b"]], [["jsonl"]], [["./src"]], [["./src/a.ts"]]])(
  "plugin new %j changes nothing",
  async (args) => {
    using w = world({ files: { "src/a.ts": "" } });
    expect((await w.run(["plugin", "new", ...args])).code).toBe(2);
    expect([existsSync(join(w.home, "plugins")), readdirSync(join(w.workspace, "src"))]).toEqual([
      false,
      ["a.ts"],
    ]);
  },
);

test("a package is added with its dependencies and no scripts, updated, and removed", async () => {
  using w = world({ files: { "bunfig.toml": 'preload = ["./x.ts"]', "x.ts": "process.exit(9)" } });
  const version = (number: string) => [
    {
      name: "@team/greeter",
      version: number,
      exports: "./lib/main.js",
      dependencies: { word: "1" },
      scripts: scripts(w),
    },
    { "lib/main.js": `import word from "word";\n${saying("greet", `word + " ${number}"`)}` },
  ];
  const word = [
    { name: "word", version: "1.0.0", main: "w.js", scripts: scripts(w) },
    { "w.js": 'module.exports = "hello"' },
  ];
  using server = registry(version("1.0.0"), version("2.0.0"), word);

  expect(await add(w, "@team/greeter@1", server)).toMatchObject({ code: 0, stderr: "" });
  expect((await w.run(["greet"])).stdout).toBe("hello 1.0.0\n");
  expect((await add(w, "@team/greeter", server)).stdout).toStartWith("Updated");
  const missing = await add(w, "@team/greeter@3", server);
  expect([missing.code, missing.stderr]).toEqual([1, expect.stringContaining("Cannot add")]);
  expect((await w.run(["greet"])).stdout).toBe("hello 2.0.0\n");
  expect(readdirSync(w.root).sort()).toEqual(["bin", "home", "work"]);
  const plugins = join(w.home, "plugins");
  const open = readdirSync(plugins, { recursive: true }).filter(
    (path) => statSync(join(plugins, path)).mode & 0o077,
  );
  expect(open).toEqual([]);

  expect((await w.run(["plugin", "remove", "greet"])).code).toBe(0);
  expect(readdirSync(plugins)).toEqual([]);
});

test("plugins are added from git, a package folder, a plain folder and a file", async () => {
  using w = world();
  using server = registry([{ name: "word", version: "1.0.0" }, { "index.js": "" }]);
  for (const name of ["cloned", "packed"]) {
    w.write(
      `${name}/package.json`,
      JSON.stringify({ name, version: "1.0.0", dependencies: { word: "1" }, scripts: scripts(w) }),
    );
  }
  for (const name of ["cloned", "packed", "plain"])
    w.write(`${name}/index.ts`, saying(name, `"${name}"`));
  w.write("single.ts", saying("single", '"single"'));
  const git = Bun.$`git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm one && git tag v1`;
  await git.cwd(join(w.workspace, "cloned")).env(w.env).quiet();

  const sources = {
    cloned: `git+file://${w.workspace}/cloned#v1`,
    packed: "./packed",
    plain: "plain",
    single: "single.ts",
  };
  for (const [name, source] of Object.entries(sources)) {
    expect(await add(w, source, server)).toMatchObject({ code: 0, stderr: "" });
    w.write(name === "single" ? "single.ts" : `${name}/index.ts`, "changed afterwards");
    expect((await w.run([name])).stdout).toBe(`${name}\n`);
  }
  for (const name of ["cloned", "packed"]) {
    expect(
      Bun.resolveSync("word", join(w.home, "plugins", name, "node_modules", name)),
    ).toStartWith(w.home);
  }
  expect(existsSync(join(w.root, "ran"))).toBe(false);
  for (const source of ["./nowhere", "nowhere.ts", "."])
    expect((await add(w, source, server)).code).toBeGreaterThan(0);
  expect(readdirSync(join(w.home, "plugins")).sort()).toEqual(Object.keys(sources));
});

test("a plugin written in place is never overwritten, and is kept when removed", async () => {
  using w = world({ files: { "mine.ts": saying("mine", '"other"') } });
  using server = registry();
  install(w, "mine.ts", saying("mine", '"precious"'));
  expect((await add(w, "mine.ts", server)).code).toBe(2);
  const { kept_at } = await w.json(["plugin", "remove", "mine"]);
  expect(w.read(kept_at)).toContain("precious");
  expect((await w.run(["mine"])).code).toBe(2);
  expect((await w.run(["plugin", "remove", "../config.toml"])).stderr).toContain(
    "No plugin is named",
  );
  expect((await w.run(["plugin", "remove", "jsonl"])).stderr).toContain('disable = ["jsonl"]');
});
