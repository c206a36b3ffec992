// blessed 0.1.81, cut down to what compiles into one executable and leaves the process alone.
import { EventEmitter } from "node:events";
import type Blessed from "blessed";
import terminfo from "blessed/usr/xterm-256color" with { type: "file" };
import { widthOf } from "../model/graphemes.ts";
import type { Size } from "../view/style.ts";

// Its index loads widgets by computed name, which no bundler can follow.
const Screen = require("blessed/lib/widgets/screen");
const Program = require("blessed/lib/program");
const Tput = require("blessed/lib/tput");
export const box: typeof Blessed.box = require("blessed/lib/widgets/box");

// It cannot parse today's terminfo files, and would look for its own under node_modules.
const readTerminfo = Tput.prototype.readTerminfo;
Tput.prototype.readTerminfo = function (): unknown {
  return readTerminfo.call(this, terminfo);
};
Tput.prototype.detectBrokenACS = (): boolean => true;
// Its width tables predate most emoji.
require("blessed/lib/unicode").charWidth = widthOf;
// Modes, signals and exits belong to tty.ts and run.ts. Its own handlers would exit with 0.
Screen._bound = Program._bound = true;
Screen.prototype.enter = Screen.prototype.alloc;

/** Attributes, and one grapheme. The cell after a wide one holds a space. */
export type Cell = [attributes: number, text: string];
export type Line = Cell[] & { dirty?: boolean };

export type BlessedScreen = Blessed.Widgets.Screen & {
  /** What should be on the screen, and what was last sent. */
  lines: Line[];
  olines: Line[];
};

/** It reads no input, and writes only to `write`. */
export function createScreen(size: Size, write: (text: string) => void): BlessedScreen {
  const output = Object.assign(new EventEmitter(), size, { isTTY: true, writable: true, write });
  const { TMUX } = process.env;
  // With this set it would start `tmux -V`, and wait for it.
  delete process.env.TMUX;
  try {
    const input = new EventEmitter();
    return Screen({
      input,
      output,
      terminal: "xterm-256color",
      fullUnicode: true,
      forceUnicode: true,
    });
  } finally {
    if (TMUX !== undefined) process.env.TMUX = TMUX;
  }
}
