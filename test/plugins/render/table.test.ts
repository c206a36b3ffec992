import { expect, test } from "bun:test";
import { table } from "../../../plugins/render/table.ts";
import { ago } from "../../../plugins/render/time.ts";

const columns = [
  { heading: "TITLE", least: 8 },
  { heading: "ID" },
  { heading: "PATH", least: 8, keepEnd: true, spare: 1 },
];
const rows = [
  ["修复解析器的错误 🎉", "one", "/a/long/way/down"],
  ["plain\x1b[2J\ntext", "two", "/b"],
];
const at = (width: number) => table({ columns: width, color: false }, columns, rows).split("\n");

test("a table lines up wide characters, and its cells are inert", () => {
  expect(at(Infinity).slice(1)).toEqual([
    "修复解析器的错误 🎉  one  /a/long/way/down",
    "plain text           two  /b",
  ]);
});

test("a table fits any screen by cutting, then by leaving columns out, and never cuts an id", () => {
  for (let width = 13; width < 45; width++) {
    expect(Math.max(...at(width).map((line) => Bun.stringWidth(line)))).toBeLessThanOrEqual(width);
    expect(at(width)[1]).toContain("one");
  }
  expect(at(25)[1]).toEndWith("…way/down");
  expect(at(20)[0]).not.toContain("PATH");
});

test("a time is told by its age, then by its date", () => {
  const now = Date.parse("2025-06-15T12:00:00Z");
  const times = ["06-15T11:59:30", "06-15T11:55:00", "06-15T09:00:00", "06-13T12:00:00"];
  expect(times.map((time) => ago(`2025-${time}Z`, now))).toEqual([
    "just now",
    "5m ago",
    "3h ago",
    "2d ago",
  ]);
  expect([ago("2024-01-15T12:00:00Z", now), ago("nonsense", now)]).toEqual([
    "2024-01-15",
    "unknown",
  ]);
});
