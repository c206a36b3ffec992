// Text that the mouse was dragged over.

export interface Point {
  x: number;
  y: number;
}

export interface Selection {
  from: Point;
  to: Point;
}

/** The cells of a row that are selected, as `[start, end)`. */
export function selectedCells({ from, to }: Selection, y: number): [number, number] | undefined {
  const [first, last] = (from.y - to.y || from.x - to.x) <= 0 ? [from, to] : [to, from];
  if (y < first.y || y > last.y) return undefined;
  return [y === first.y ? first.x : 0, y === last.y ? last.x + 1 : Number.MAX_SAFE_INTEGER];
}

/** As plain text, less the margin that all its rows share. */
export function selectedText(rows: readonly string[], selection: Selection): string {
  const lines = rows.flatMap((row, y) => {
    const [start, end] = selectedCells(selection, y) ?? [];
    if (start === undefined) return [];
    return [(" ".repeat(start) + Bun.sliceAnsi(Bun.stripANSI(row), start, end)).trimEnd()];
  });
  const margin = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  return lines
    .map((line) => line.slice(margin))
    .join("\n")
    .trim();
}
