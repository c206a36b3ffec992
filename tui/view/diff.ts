// A unified diff, numbered and coloured.
import { dim, fold, green, hang, plain, red } from "./style.ts";

export interface DiffLine {
  /** `@` starts a hunk, and `""` is any line outside one, such as a file's name. */
  sign: "+" | "-" | " " | "@" | "";
  text: string;
  number?: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Goes by each hunk's counts, so a removed line that starts with `--` is no header. */
export function readDiff(diff: string): DiffLine[] {
  let [before, after, left] = [0, 0, 0];
  return diff
    .replace(/\n$/, "")
    .split("\n")
    .map((line): DiffLine => {
      const hunk = HUNK.exec(line);
      if (hunk) {
        [before, after] = [Number(hunk[1]), Number(hunk[3])];
        left = Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1);
        return { sign: "@", text: line.slice(hunk[0].length) };
      }
      const [sign = " ", text] = [line[0], line.slice(1)];
      if (left <= 0 || (sign !== "+" && sign !== "-" && sign !== " "))
        return { sign: "", text: line };
      left -= sign === " " ? 2 : 1;
      const number = sign === "-" ? before : after;
      if (sign !== "+") before += 1;
      if (sign !== "-") after += 1;
      return { sign, text, number };
    });
}

/** The lines must be safe to show already. */
export function diffRows(lines: readonly DiffLine[], width: number): string[] {
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  const firstHunk = lines.findIndex(({ sign }) => sign === "@");
  return lines.flatMap(({ sign, text, number }, at) => {
    if (sign === "") return fold(text, width).map(dim);
    if (sign === "@") {
      return at === firstHunk && !text ? [] : fold("⋮".padStart(digits) + text, width).map(dim);
    }
    const paint = sign === "+" ? green : sign === "-" ? red : plain;
    const gutter = `${dim(String(number).padStart(digits))} ${paint(sign)} `;
    return hang(gutter, fold(text, width - digits - 3).map(paint));
  });
}

/** Such as `+3 -1`. */
export function diffTally(lines: readonly DiffLine[]): string {
  const tally = (wanted: string): string => {
    const amount = lines.filter(({ sign }) => sign === wanted).length;
    return amount > 0 ? wanted + amount : "";
  };
  return [green(tally("+")), red(tally("-"))].filter(Boolean).join(" ");
}
