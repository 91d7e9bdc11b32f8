import * as z from 'zod';
import type { Document, Path } from '../harness/input/document.ts';
import { valueAt, withValues } from '../harness/input/path.ts';
import { problemsOf, wordIssue } from '../harness/input/schema-errors.ts';
import { loggable } from './options.ts';

export const MAX_VARIANTS = 200;
const MAX_LABEL_LENGTH = 40;

export const sweepSchema = z
  .record(z.string(), z.array(z.unknown()).min(1))
  .describe('Lists of values by option; every combination runs. Name a nested option with dots.');

/** One value of one swept option. */
interface Choice {
  /** Where the value goes. */
  readonly target: Path;
  /** Where it was written. */
  readonly source: Path;
  readonly value: unknown;
  readonly label: string;
}

export interface Variant {
  /** Reads as if the entry had been written with these values. */
  readonly document: Document;
  /** Such as `maxTokens=2000 trimTo=1000`. */
  readonly label: string;
}

function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value).replace(/\s+/g, ' ').trim();
  if (Array.isArray(value)) return value.map(describe).join('+') || 'none';
  const { name, id } = value as { name?: unknown; id?: unknown };
  if (typeof id === 'string') return describe(name ?? id);
  return Object.entries(value)
    .map(([key, item]) => `${key}:${describe(item)}`)
    .join('+');
}

/** A label for each value. One that is cut, or reads like another, also gives the value's place in the list. */
function labelsOf(values: readonly unknown[]): string[] {
  const texts = values.map((value) => [...describe(loggable(value))]);
  const short = texts.map((text) => text.slice(0, MAX_LABEL_LENGTH).join(''));
  return short.map((label, at) => {
    const isCut = (texts[at]?.length ?? 0) > MAX_LABEL_LENGTH;
    const isShared = short.indexOf(label) !== short.lastIndexOf(label);
    return isCut || isShared ? `${label}${isCut ? '…' : ''}#${at + 1}` : label;
  });
}

function targetOf(document: Document, entry: Path, key: string): Path {
  const fail = (message: string): Error => document.error([...entry, 'sweep', key], message);
  if (['use', 'name', 'sweep'].includes(key))
    throw fail(`${key} is not an option. Write one entry for each.`);
  const target = [...entry];
  for (const part of key.split('.')) {
    const parent = valueAt(document.value, target);
    const owner = target.slice(entry.length).join('.');
    if (Array.isArray(parent)) {
      if (!/^\d+$/.test(part) || Number(part) >= parent.length) {
        throw fail(`${owner} is a list of ${parent.length}. Pick an item by its number, counting from 0.`);
      }
    } else if (parent !== undefined && typeof parent !== 'object') {
      throw fail(`${owner} has no options of its own. Write it as a mapping.`);
    }
    target.push(Array.isArray(parent) ? Number(part) : part);
  }
  return target;
}

function choicesOf(document: Document, entry: Path, key: string, values: readonly unknown[]): Choice[] {
  const target = targetOf(document, entry, key);
  const labels = labelsOf(values);
  return values.map((value, at) => {
    const source = [...entry, 'sweep', key, at];
    if (values.indexOf(value) < at)
      throw document.error(source, `${describe(value)} is listed twice. Keep one.`);
    return { target, source, value, label: `${key}=${labels[at]}` };
  });
}

const startsWith = (path: Path, start: Path): boolean => start.every((key, at) => path[at] === key);

/** The document with the choices in place. An error in one of them points at the line in `sweep`. */
function withChoices(document: Document, entry: Path, choices: readonly Choice[]): Document {
  const value = withValues(
    document.value,
    choices.map((choice) => [choice.target, choice.value]),
  );
  const error: Document['error'] = (path, message) => {
    const isImplied = path.length > entry.length && valueAt(document.value, path) === undefined;
    const choice = choices.find(
      ({ target }) => startsWith(path, target) || (isImplied && startsWith(target, path)),
    );
    return document.error(choice ? [...choice.source, ...path.slice(choice.target.length)] : path, message);
  };
  return {
    value,
    error,
    parse(schema, path = []) {
      const result = schema.safeParse(valueAt(value, path), { error: wordIssue, jitless: true });
      if (result.success) return result.data;
      const problems = problemsOf(result.error.issues, path, { value, textAt: () => undefined });
      const first = problems.find((problem) => problem.isUnknownKey) ?? problems[0];
      throw error(first?.path ?? path, first?.message ?? result.error.message);
    },
  };
}

/** Every combination of the values under the entry's `sweep`, the last option varying fastest. */
export function variantsOf(document: Document, entry: Path): Variant[] {
  const path = [...entry, 'sweep'];
  const sweep = Object.entries(document.parse(sweepSchema, path));
  if (sweep.length === 0)
    throw document.error(path, 'is empty. Add an option with a list of values, or remove it.');
  const count = sweep.reduce((product, [, values]) => product * values.length, 1);
  if (count > MAX_VARIANTS) {
    throw document.error(
      path,
      `makes ${count} strategies, over the limit of ${MAX_VARIANTS}. Use fewer values.`,
    );
  }
  let combinations: Choice[][] = [[]];
  for (const [key, values] of sweep) {
    const choices = choicesOf(document, entry, key, values);
    combinations = combinations.flatMap((chosen) => choices.map((choice) => [...chosen, choice]));
  }
  return combinations.map((choices) => ({
    document: withChoices(document, entry, choices),
    label: choices.map(({ label }) => label).join(' '),
  }));
}
