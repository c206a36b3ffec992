import { expect, test } from "bun:test";
import { join } from "node:path";
import { world } from "../../support/world.ts";

const DEMO = join(import.meta.dir, "../../../docs/examples/demo.yaml");

test("the demo fixes a failing test with real tools and no key, and says that it is scripted", async () => {
  using w = world();
  const first = await w.run([
    "-m",
    `scripted/${DEMO}`,
    "--permissions",
    "full",
    "-p",
    "fix the failing test",
  ]);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("the test passes") });
  expect(first.stderr).toContain("No model is answering");
  expect(w.read("skein-demo/sum.sh")).toContain("total + number");
  const second = await w.run(["--continue", "-p", "what did you just run?"]);
  expect(second.stdout).toStartWith("I ran");

  const [id] = w.sessions();
  const results = w
    .entries(id)
    .flatMap(({ message }) => (message?.role === "tool_result" ? [message] : []));
  const outputs = (tool: string) =>
    results.filter(({ name }) => name === tool).map(({ content }) => content[0].text);
  expect(outputs("bash")).toEqual([
    expect.stringContaining("gave -6"),
    expect.stringContaining("PASS"),
  ]);
  expect(outputs("recall")).toEqual([expect.stringContaining("gave -6")]);
  expect((await w.run(["session", "verify", id])).code).toBe(0);
});

test("a script goes on where it was, from any folder, and says when it has ended", async () => {
  using w = world({ files: { "play.json": '\ufeff["one",\r\n { "text": "two" }]\r\n' } });
  const say = async (...flags: string[]) =>
    (
      await w.run(["--session-id", "s", "-p", "go", ...flags], {
        cwd: flags[0] ? undefined : w.root,
      })
    ).stdout;
  expect(await say("-m", "scripted/play.json")).toBe("one\n");
  expect(await say()).toBe("two\n");
  expect(await say()).toContain("The script has ended");
});

test.each([
  ["gone.yaml", /no such file/],
  ["table.yaml", /not a list/],
  ["slip.yaml", /0\.cals: unknown key/],
  ["torn.yaml", /YAML Parse error/],
])("a bad script, %s, exits 2 and creates nothing", async (name, cause) => {
  using w = world({
    files: { "table.yaml": "text: hi", "slip.yaml": "- cals: []", "torn.yaml": '["a", ' },
  });
  const { code, stderr } = await w.run(["-m", `scripted/${name}`, "-p", "hi"]);
  expect(stderr).toMatch(cause);
  expect([code, w.sessions()]).toEqual([2, []]);
});
