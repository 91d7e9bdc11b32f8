/** One key for several parts. Any text is a valid name, so no separator would be safe. */
export function keyOf(...parts: readonly (string | number | boolean | undefined)[]): string {
  return JSON.stringify(parts);
}
