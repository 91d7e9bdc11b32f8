/** As for YAML, whose parser gives the error. */
const MAX_DEPTH = 100;
const STRING_OR_SPACE = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;

const fitsDepth = (value: unknown, levels: number): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (levels > 1 && Object.values(value).every((item) => fitsDepth(item, levels - 1)));

/**
 * The value of a JSON text that prints back as it was written, and so has no duplicate key and no
 * number such as 3.10. Generated files are like that, and JSON.parse reads them several times faster.
 */
export function parsePlainJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return fitsDepth(value, MAX_DEPTH) && JSON.stringify(value) === text.replace(STRING_OR_SPACE, '$1')
      ? value
      : undefined;
  } catch {
    return undefined;
  }
}
