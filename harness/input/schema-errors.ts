import type * as z from 'zod';
import { type Path, valueAt } from './path.ts';
import { didYouMean, suggest } from './suggest.ts';

type Issue = z.core.$ZodIssue;

/** One thing wrong with a document. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  readonly isUnknownKey?: boolean;
  /** Set when the schema wants text and the value is another scalar: the text to try in its place. */
  readonly text?: string;
}

const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};
const kindOf = (type: string): string => KINDS[type] ?? type;

function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? 'a list' : 'a mapping';
}

function wrongKind(kinds: readonly string[], input: unknown): string {
  const wanted = [...new Set(kinds)].join(' or ');
  if (input === undefined) return `missing. Add it, as ${wanted}.`;
  if (input === null) return `has no value. Give it ${wanted}, or remove it.`;
  const found = `expected ${wanted}, but found ${shown(input)}.`;
  if (kinds.includes('text') && typeof input === 'object') {
    return `${found} If it is text that holds ": " or starts with a bracket, put it in quotes.`;
  }
  if (kinds.includes('a list')) return `${found} Put it in [ ], or start each item with "- ".`;
  if (typeof input === 'string' && /^[\d\s.,_]+k?$/i.test(input) && wanted.includes('number')) {
    return `${found} Write it in plain digits, without quotes or separators, such as 2000 or 0.5.`;
  }
  return `${found} Change it to ${kinds[0] === 'a mapping' ? '"key: value" pairs' : kinds[0]}.`;
}

function wrongChoice(choices: readonly unknown[], input: unknown): string {
  const names = choices.map(String);
  if (input === undefined) return `missing. Add it, as one of: ${names.join(', ')}.`;
  return `${shown(input)} is not a choice here. ${didYouMean(String(input), names)}`;
}

function outOfRange(issue: z.core.$ZodRawIssue<z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig>): string {
  const isLow = issue.code === 'too_small';
  const limit = isLow ? issue.minimum : issue.maximum;
  const bound =
    issue.inclusive === false ? (isLow ? 'more than' : 'less than') : isLow ? 'at least' : 'at most';
  const { input } = issue;
  if (typeof input !== 'string' && !Array.isArray(input))
    return `${shown(input)} is out of range. Use ${bound} ${limit}.`;
  if (input.length === 0) return `is empty. ${Array.isArray(input) ? 'Add an item' : 'Write some text'}.`;
  return `has ${input.length} ${Array.isArray(input) ? 'items' : 'characters'}. Use ${bound} ${limit}.`;
}

/** The key of a mapping that is `wanted`, or a slip for it. */
const keyMeaning = (wanted: string, mapping: unknown): string | undefined =>
  suggest(wanted, Object.keys(mapping ?? {}));

/** Words zod's issues. A message that the schema gives itself comes first. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return wrongKind([kindOf(issue.expected)], issue.input);
    case 'invalid_value':
      return wrongChoice(issue.values, issue.input);
    case 'too_small':
    case 'too_big':
      return outOfRange(issue);
    case 'unrecognized_keys': {
      const keys = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
      const key = issue.keys[0] ?? '';
      if (keys.length === 0) return 'unknown key. Remove it.';
      // In { user: Hello, world } the comma starts a new key with no value.
      if (valueAt(issue.input, [key]) === null && /[\s.?!]/.test(key)) {
        return 'unknown key. Inside { }, put text that holds a comma in quotes.';
      }
      return `unknown key. ${didYouMean(key, keys)}`;
    }
    case 'invalid_union': {
      const { discriminator, options, input } = issue;
      // The other unions are worded in problemsOf, once the branch that was meant is known.
      if (typeof discriminator !== 'string' || !Array.isArray(options)) return '';
      const key = keyMeaning(discriminator, input) ?? discriminator;
      if (key !== discriminator)
        return `missing, and "${key}" is no key here. Did you mean "${discriminator}"?`;
      return wrongChoice(options, valueAt(input, [key]));
    }
    case 'invalid_format':
      return `${shown(issue.input)} is not valid. It must ${issue.format === 'regex' ? `match ${issue.pattern}` : `be a ${issue.format}`}.`;
    default:
      return undefined;
  }
}

/** The forms that a union's branch takes, if the value has none of them; otherwise the branch may be the one meant. */
function formsRefused(branch: readonly Issue[]): string[] | undefined {
  const issue = branch.find(({ path }) => path.length === 0);
  if (issue?.code === 'invalid_type') return [kindOf(issue.expected)];
  if (issue?.code === 'invalid_value') return issue.values.map(String);
  if (issue?.code !== 'invalid_union' || issue.errors.length === 0) return undefined;
  const inner = issue.errors.map(formsRefused);
  return inner.every((forms) => forms !== undefined) ? inner.flat() : undefined;
}

/** How unlike a branch the value is. Its own keys tell; faults further down hardly do. */
function unlikeness(branch: readonly Issue[], input: unknown): number {
  const weigh = (issue: Issue): number => {
    const depth = issue.path.length;
    if (depth > 1) return 0;
    if (issue.code === 'unrecognized_keys') return depth === 0 ? 2 * issue.keys.length : 0;
    if (issue.code === 'invalid_value') return 2;
    if (issue.code !== 'invalid_union') return 1;
    // Without its telling key, a discriminated union has not looked at the rest.
    if (issue.discriminator !== undefined) return keyMeaning(issue.discriminator, input) ? 0 : 1000;
    if (depth > 0) return 1;
    return Math.min(
      ...issue.errors.filter((inner) => !formsRefused(inner)).map((inner) => unlikeness(inner, input)),
    );
  };
  return branch.reduce((total, issue) => total + weigh(issue), 0);
}

export interface Source {
  readonly value: unknown;
  /** The text that was typed for a number, boolean or null. */
  textAt(path: Path): string | undefined;
}

/** Flattens zod's issues, following in each union the branch that the user meant. */
export function problemsOf(issues: readonly Issue[], base: Path, source: Source): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...base, ...(issue.path as Path)];
    const { message } = issue;
    if (issue.code === 'unrecognized_keys')
      return [{ path: [...path, issue.keys[0] ?? ''], message, isUnknownKey: true }];
    if (issue.code === 'invalid_type' && issue.expected === 'string')
      return [{ path, message, text: source.textAt(path) }];
    if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [{ path, message }];

    const input = valueAt(source.value, path);
    const [meant] = issue.errors
      .filter((branch) => !formsRefused(branch))
      .sort((a, b) => unlikeness(a, input) - unlikeness(b, input));
    if (meant) return problemsOf(meant, path, source);
    const forms = issue.errors.flatMap((branch) => formsRefused(branch) ?? []);
    const words = issue.errors
      .flat()
      .flatMap((inner) => (inner.code === 'invalid_value' ? inner.values : []));
    const isSlip = typeof input === 'string' && words.some((word) => typeof word === 'string');
    return [
      {
        path,
        message: message || (isSlip ? wrongChoice(forms, input) : wrongKind(forms, input)),
        text: forms.includes('text') ? source.textAt(path) : undefined,
      },
    ];
  });
}
