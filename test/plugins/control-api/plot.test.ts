import { expect, test } from "bun:test";
import { plot } from "../../../plugins/control-api/page/plot.ts";

test("a first, small reply is drawn level and with room above it, not as a climb to the top", () => {
  const { line, box } = plot({ points: [{ seq: 6, tokens: 1_500 }], edits: [] }, 100_000, 600);
  const y = ((box.top + box.bottom) / 2).toFixed(1);
  expect(line).toStartWith(`M${box.left} ${y}L${box.right} ${y}`);
});
