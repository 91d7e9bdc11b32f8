/** JSON that can neither end the script element that holds it nor open a comment there. */
export function scriptJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** What a value adds to a list in the page. */
export function bytesOf(value: unknown): number {
  return Buffer.byteLength(scriptJson(value)) + 1;
}
