import type { Json } from '../messages/message.ts';
import { isObject } from '../providers/convert/json.ts';
import type { Scenario } from '../scenario/scenario.ts';

export type Mask = (text: string) => string;

const MASKED = '[masked]';

export function mapStrings(value: Json | undefined, change: Mask): Json | undefined {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change) ?? null);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change)]));
}

/** A pattern for a value of this run or machine, such as a folder. */
export const literal = (text: string): string => `(?<![\\w-])${RegExp.escape(text)}(?![\\w-])`;

/**
 * Hides what changes between runs. The scenario's own words are left alone: they may be evidence,
 * and an edit to them must miss the old recording.
 */
export function createMask(patterns: readonly string[], { system, turns, tools }: Scenario): Mask {
  const expressions = patterns.map((pattern) => new RegExp(pattern, 'g'));
  const verdicts = new Map<string, string>();
  let script: string | undefined;
  function replace(match: string): string {
    script ??= JSON.stringify([system, turns.map(({ messages }) => messages), tools]);
    const verdict =
      verdicts.get(match) ?? (script.includes(JSON.stringify(match).slice(1, -1)) ? match : MASKED);
    verdicts.set(match, verdict);
    return verdict;
  }
  return (text) => expressions.reduce((masked, expression) => masked.replace(expression, replace), text);
}
