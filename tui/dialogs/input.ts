import { type Editor, EMPTY, edit } from "../model/editor.ts";
import { chordOf } from "../model/keys.ts";
import { editorPanel } from "../view/editor.ts";
import { hints, indent, stack } from "../view/style.ts";
import { type Dialog, heading } from "./dialog.ts";

export function inputDialog(question: string, editor: Editor = EMPTY): Dialog<string> {
  return {
    view(size) {
      const keys = hints(
        [
          ["Enter", "answer"],
          ["Esc", "cancel"],
        ],
        size.columns - 2,
      );
      return stack(
        heading(question, size),
        editorPanel(editor, { ...size, rows: 3 }),
        indent(keys),
      );
    },
    press(key) {
      if (chordOf(key) === "enter") return { answer: editor.text };
      const next = edit(editor, key);
      return next && inputDialog(question, next);
    },
  };
}
