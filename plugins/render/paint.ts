// The terminal's own colours, which suit light and dark themes alike.

const CODES = {
  bold: [1, 22],
  grey: [90, 39],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Style = keyof typeof CODES;

export function paint(look: { color: boolean }, style: Style, text: string): string {
  const [on, off] = CODES[style];
  return look.color ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}
