// The context's size after each reply, with a line at each compaction.
import type { ContextHistory } from "../context-history.ts";
import { byId, element, fill } from "./dom.ts";
import { tokens } from "./format.ts";
import { HEIGHT, type Plot, plot } from "./plot.ts";

const LABEL_WIDTH = 64;

export function drawChart(
  history: ContextHistory,
  budget: number | undefined,
  onPick: (seq: number) => void,
): void {
  const figure = byId("chart");
  if (history.points.length === 0) {
    fill(
      figure,
      element(
        "figcaption",
        {},
        "The context's size appears here after a reply that counts its tokens.",
      ),
    );
    return;
  }
  const width = figure.clientWidth - 2 * Number.parseFloat(getComputedStyle(figure).paddingLeft);
  const laid = plot(history, budget, width);
  const { box, line, points } = laid;
  const summary = summaryOf(laid, budget);
  const caption = element("figcaption", {}, summary);
  const dot = shape("circle", { r: 3.5, cx: -10 });
  const drawing = shape(
    "svg",
    { width, height: HEIGHT, role: "img", "aria-label": "Context size" },
    [
      ...rule(laid, box.bottom, 0),
      ...rule(laid, box.top, laid.ceiling),
      shape("path", { class: "area", d: `${line}V${box.bottom}H${box.left}Z` }),
      shape("path", { class: "line", d: line }),
      ...editMarks(laid),
      dot,
    ],
  );

  const nearest = ({ clientX }: MouseEvent): Plot["points"][number] => {
    const x = clientX - drawing.getBoundingClientRect().left;
    return points.reduce((a, b) => (Math.abs(a.x - x) < Math.abs(b.x - x) ? a : b));
  };
  drawing.onpointermove = (event) => {
    const point = nearest(event);
    dot.setAttribute("cx", String(point.x));
    dot.setAttribute("cy", String(point.y));
    fill(caption, `${tokens(point.tokens)} tokens at entry ${point.seq}. Click to go there.`);
  };
  drawing.onpointerleave = () => fill(caption, summary);
  drawing.onclick = (event) => onPick(nearest(event).seq);
  fill(figure, drawing, caption);
}

function summaryOf({ peak, edits }: Plot, budget: number | undefined): string {
  const compactions = edits.filter(({ compaction }) => compaction).length;
  const clauses = [
    `Peak ${tokens(peak)} tokens`,
    budget && `budget ${tokens(budget)}`,
    `${compactions} ${compactions === 1 ? "compaction" : "compactions"}`,
  ];
  return clauses.filter(Boolean).join(" · ");
}

function rule({ box }: Plot, y: number, size: number): SVGElement[] {
  return [
    shape("line", { class: "rule", x1: box.left, x2: box.right, y1: y, y2: y }),
    shape("text", { x: box.left - 8, y: y + 3, "text-anchor": "end" }, [tokens(size)]),
  ];
}

/** A mark goes without its label where that would overlap the one before. */
function editMarks({ box, edits }: Plot): SVGElement[] {
  let labelled = -Infinity;
  return edits.map(({ x, reason, compaction }) => {
    if (x - labelled > LABEL_WIDTH) labelled = x;
    const anchor = x > box.right - LABEL_WIDTH / 2 ? "end" : "middle";
    return shape("g", { class: compaction ? "edit compaction" : "edit" }, [
      shape("line", { x1: x, x2: x, y1: box.top - 2, y2: box.bottom }),
      shape("text", { x, y: box.top - 6, "text-anchor": anchor }, labelled === x ? [reason] : []),
    ]);
  });
}

function shape(
  tag: keyof SVGElementTagNameMap,
  attributes: Record<string, string | number>,
  children: (Node | string)[] = [],
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}
