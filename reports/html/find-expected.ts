import { holdsText } from '../../harness/scoring/text-match.ts';

/** The start and end of each place where `expected` stands in `text` as whole words. */
export function* findExpected(text: string, expected: string): Generator<readonly [number, number]> {
  if (expected.trim() === '' || expected.length > 1000) return;
  const pattern = new RegExp(expected.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'giu');
  for (const { 0: found, index } of text.matchAll(pattern)) {
    const end = index + found.length;
    if (holdsText(text.slice(Math.max(0, index - 2), end + 2), expected)) yield [index, end];
  }
}
