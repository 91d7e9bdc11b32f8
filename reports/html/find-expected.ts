import { holdsText } from '../../harness/scoring/text-match.ts';

const LONGEST = 1000;

/** The whole `expected` column, and each wanted value of one such as `Porto, 2000 / 2,000; not Lisbon`. */
function wordsOf(expected: string): string[] {
  const wanted = expected.split('; ').filter((clause) => !/^(not|matches) /.test(clause));
  const parts = wanted.flatMap((clause) => clause.split(/, | \/ | or /));
  return [expected, ...parts].filter((words) => words.trim() !== '');
}

/** The start and end of each place where something expected stands in `text` as whole words. */
export function* findExpected(text: string, expected: string): Generator<readonly [number, number]> {
  const choices = wordsOf(expected).map((words) => words.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  if (choices.length === 0 || expected.length > LONGEST) return;
  for (const { 0: found, index } of text.matchAll(new RegExp(choices.join('|'), 'giu'))) {
    const end = index + found.length;
    if (holdsText(text.slice(Math.max(0, index - 2), end + 2), found)) yield [index, end];
  }
}
