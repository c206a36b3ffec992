import { chordOf, letterOf, scrollOf } from "../model/keys.ts";
import { hints, indent, stack, yellow } from "../view/style.ts";
import { type Dialog, heading, lastTop } from "./dialog.ts";

export function confirmDialog(question: string, top = 0): Dialog<boolean> {
  return {
    guarded: true,
    view(size) {
      const keys = hints(
        [
          ["y", "yes"],
          ["n", "no"],
        ],
        size.columns - 2,
      );
      return stack(heading(question, size, { paint: yellow, top }), indent(keys));
    },
    press(key, size) {
      const last = lastTop(question, size);
      const by = scrollOf(key, size.rows >> 1) || { up: -1, down: 1 }[chordOf(key)];
      if (by && last > 0) return confirmDialog(question, Math.max(0, Math.min(last, top + by)));
      const letter = letterOf(key);
      return letter === "y" || letter === "n" ? { answer: letter === "y" } : undefined;
    },
  };
}
