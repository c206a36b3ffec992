/** At most `length` units from `start`, without half a character at either end. */
export function cut(text: string, start: number, length: number): string {
  return text.slice(start, start + length).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}
