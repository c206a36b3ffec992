/**
 * Whether a value has at most `levels` of lists and objects. Asked wherever JSON comes in, because
 * `JSON.parse` reads far deeper than `JSON.stringify` can write.
 */
export function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => nestsWithin(item, levels - 1));
}
