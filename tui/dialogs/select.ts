// A choice from a list, which typing narrows.
import type { Option } from "../../core/index.ts";
import { type Editor, EMPTY, editLine } from "../model/editor.ts";
import { chordOf } from "../model/keys.ts";
import { editorPanel } from "../view/editor.ts";
import { menuRows, movedChoice, placeIn } from "../view/menu.ts";
import { dim, hints, indent, stack } from "../view/style.ts";
import { type Dialog, heading } from "./dialog.ts";

const MOST_ROWS = 10;

export function selectDialog(
  question: string,
  options: readonly Option[],
  filter: Editor = EMPTY,
  chosen = 0,
): Dialog<string> {
  const words = filter.text.toLowerCase().split(" ");
  const matching = options.filter(({ label, hint = "" }) => {
    const text = `${label} ${hint}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const dialog: Dialog<string> = {
    view(size) {
      const keys = hints(
        [
          ["↑↓", "move"],
          ["Enter", "choose"],
          ["Esc", "cancel"],
        ],
        size.columns - 2,
      );
      const taken = heading(question, size).length + keys.length + 1;
      // Its height goes by the whole list, so that it holds still while the user types.
      const rows = Math.max(1, Math.min(MOST_ROWS, options.length, size.rows - taken));
      const found = menuRows(matching, chosen, { ...size, rows });
      const list = Array.from({ length: rows }, (_, at) => found[at] ?? "");
      return stack(
        heading(question, size, { aside: placeIn(chosen, matching.length, rows) }),
        editorPanel(filter, { ...size, rows: 1 }, "Type to filter"),
        found.length > 0 ? list : list.with(0, dim("  Nothing matches.")),
        indent(keys),
      );
    },
    press(key) {
      const chord = chordOf(key);
      const option = matching[chosen];
      if (chord === "enter") return option ? { answer: option.value } : dialog;
      const moved = movedChoice(chord, chosen, matching.length);
      if (moved !== undefined) return selectDialog(question, options, filter, moved);
      const next = editLine(filter, key);
      return next && selectDialog(question, options, next, next.text === filter.text ? chosen : 0);
    },
  };
  return dialog;
}
