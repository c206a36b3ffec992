import { expect, test } from "bun:test";
import { fakeModel } from "../../support/fake-model.ts";
import { world } from "../../support/world.ts";

test("a prompt is answered", async () => {
  using model = fakeModel([{ calls: [{ name: "x" }] }, "hello"]);
  using w = world({ model });
  expect(await w.run(["-p", "hi"])).toMatchObject({ code: 0, stdout: "hello\n" });
});
