// A Markdown table that fits the screen.
import { bold, dim, pad, widthOf, wrap } from "./style.ts";

const GAP = "  ";
const NARROWEST = 8;

/** The first row is the head. Wide columns wrap, and with no room for that each row is a list. */
export function grid(
  table: readonly string[][],
  aligns: readonly (string | undefined)[],
  width: number,
): string[] {
  const [head = [], ...body] = table;
  const natural = head.map((_, at) =>
    table.reduce((most, row) => Math.max(most, widthOf(row[at] ?? "")), 1),
  );
  const cap = widestThatFits(natural, width - GAP.length * (head.length - 1));
  if (cap < NARROWEST && body.length > 0) {
    return body.flatMap((row, index) => [
      ...(index > 0 ? [""] : []),
      ...row.flatMap((cell, at) => wrap(`${dim(`${head[at]}:`)} ${cell}`, width)),
    ]);
  }
  const widths = natural.map((cells) => Math.min(cells, Math.max(cap, NARROWEST)));
  const layOut = (row: readonly string[]): string[] => {
    const cells = widths.map((room, at) =>
      wrap(row[at] ?? "", room).map((text) =>
        aligns[at] === "right" ? " ".repeat(Math.max(0, room - widthOf(text))) + text : text,
      ),
    );
    return Array.from({ length: Math.max(...cells.map((lines) => lines.length)) }, (_, line) =>
      widths
        .map((room, at) => pad(cells[at]?.[line] ?? "", room))
        .join(GAP)
        .trimEnd(),
    );
  };
  const divider = dim(widths.map((room) => "─".repeat(room)).join(GAP));
  return [...layOut(head.map(bold)), divider, ...body.flatMap(layOut)];
}

/** Narrow columns keep their width, and the others share what is left. */
function widestThatFits(widths: readonly number[], room: number): number {
  let left = room;
  for (const [at, width] of widths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (widths.length - at));
    if (width > share) return share;
    left -= width;
  }
  return Infinity;
}
