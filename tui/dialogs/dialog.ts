// A question that takes the editor's place until it is answered.
import type { Key } from "../model/keys.ts";
import {
  accent,
  bold,
  clean,
  indent,
  type Paint,
  type Panel,
  rule,
  type Size,
  widthOf,
  wrap,
} from "../view/style.ts";

export interface Dialog<Answer> {
  /** At most `size.rows` rows. */
  view(size: Size): Panel;
  /** The dialog after a key, or its answer, or `undefined` when it has no use for the key. */
  press(key: Key, size: Size): Dialog<Answer> | { answer: Answer } | undefined;
  /** One key answers it, so it must not hear keys that were meant for the editor. */
  readonly guarded?: boolean;
  readonly fullScreen?: boolean;
}

/** A short question sits in the rule. A long one is wrapped beneath it. */
export function heading(question: string, size: Size, aside = "", paint: Paint = accent): string[] {
  const { columns, rows } = size;
  const text = clean(question).trim();
  if (!text.includes("\n") && widthOf(text + aside) + 8 <= columns) {
    return [rule(columns, bold(text), aside, paint)];
  }
  const lines = wrap(text, columns - 2).slice(0, Math.max(1, rows - 4));
  return [rule(columns, "", aside, paint), ...indent(lines.map(bold))];
}
