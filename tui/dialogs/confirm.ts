import { letterOf } from "../model/keys.ts";
import { hints, indent, stack, yellow } from "../view/style.ts";
import { type Dialog, heading } from "./dialog.ts";

export function confirmDialog(question: string): Dialog<boolean> {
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
      return stack(heading(question, size, "", yellow), indent(keys));
    },
    press(key) {
      const letter = letterOf(key);
      return letter === "y" || letter === "n" ? { answer: letter === "y" } : undefined;
    },
  };
}
