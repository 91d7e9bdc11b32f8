import { messageOf } from '../harness/errors/errors.ts';
import type { Document, Path } from '../harness/input/document.ts';
import { didYouMean } from '../harness/input/suggest.ts';
import type { Expectation, Probe } from '../harness/scenario/scenario.ts';
import type { ProbeSpec } from './schema.ts';

export const listOf = <Item>(value: Item | Item[]): Item[] => (Array.isArray(value) ? value : [value]);

/** The `expected` column, as in `Porto, 2000 / 2,000; not Lisbon`. */
function describe({ all, any, none, regex, abstain, noCall, f1, judge }: Expectation): string {
  return [
    all?.map((entry) => (typeof entry === 'string' ? entry : entry.join(' / '))).join(', '),
    any?.join(' or '),
    none && `not ${none.join(', ')}`,
    regex && `matches /${regex}/`,
    abstain !== undefined && (abstain ? 'says it does not know' : 'does not decline'),
    noCall && (noCall === true ? 'no tool call' : `no call to ${noCall.join(', ')}`),
    f1?.answer,
    judge,
  ]
    .filter(Boolean)
    .join('; ');
}

export function compileExpectation(
  spec: ProbeSpec['expect'],
  toolNames: readonly string[],
  document: Document,
  path: Path,
): Pick<Probe, 'expect' | 'expected'> {
  if (typeof spec === 'string') return { expect: { all: [spec] }, expected: spec };
  const { all, any, none, regex, abstain, noCall, f1, judge } = spec;
  const expect: Expectation = {
    ...(all && { all: listOf(all) }),
    ...(any && { any: listOf(any) }),
    ...(none && { none: listOf(none) }),
    ...(regex && { regex }),
    ...(abstain !== undefined && { abstain }),
    ...(noCall && { noCall: noCall === true ? true : listOf(noCall) }),
    ...(f1 && { f1: { answer: f1 } }),
    ...(judge && { judge }),
  };
  if (Object.keys(expect).length === 0) {
    throw document.error(
      path,
      'checks nothing. Give the expected text, or one of all, any, none, regex, abstain, noCall, f1 and judge.',
    );
  }
  try {
    if (regex) new RegExp(regex, 'iu');
  } catch (error) {
    throw document.error(
      [...path, 'regex'],
      `${messageOf(error)}. Write a JavaScript pattern without flags, and escape only signs that have a meaning in one.`,
    );
  }
  // A misspelt name would pass for ever. With no tools of its own, a scenario may get the suite's.
  const unknown =
    typeof expect.noCall === 'object' && expect.noCall.find((name) => !toolNames.includes(name));
  if (unknown && toolNames.length > 0) {
    throw document.error(
      [...path, 'noCall'],
      `no tool is named "${unknown}". ${didYouMean(unknown, toolNames)}`,
    );
  }
  return { expect, expected: describe(expect) };
}
