import type { ToolCall } from '../messages/message.ts';
import type { Expectation } from '../scenario/scenario.ts';
import { abstains } from './abstention.ts';
import { findWords, fold } from './text-match.ts';
import { tokenF1 } from './token-f1.ts';

/** The token F1 from which an answer counts as recalled. */
const F1_PASS = 0.5;

export interface Verdict {
  readonly passed: boolean;
  readonly reason: string;
  readonly f1?: number;
}

export interface GivenAnswer {
  readonly text: string;
  /** Every call that the model made in the turn. */
  readonly toolCalls: readonly ToolCall[];
}

export const forbiddenCall = ({ noCall }: Expectation, calls: readonly ToolCall[]): ToolCall | undefined =>
  calls.find(({ name }) => noCall === true || noCall?.includes(name));

const quote = (texts: readonly string[]): string => texts.map((text) => `"${text}"`).join(' or ');
const verdict = (passed: boolean, yes: string, no: string): Verdict => ({
  passed,
  reason: passed ? yes : no,
});

function* verdicts(expect: Expectation, { text, toolCalls }: GivenAnswer): Generator<Verdict> {
  const folded = fold(text);
  const said = (options: readonly string[]): string[] =>
    options.filter((each) => findWords(folded, fold(each)) !== -1);

  for (const entry of [...(expect.all ?? []), ...(expect.any ? [expect.any] : [])]) {
    const options = [entry].flat();
    const found = said(options);
    yield verdict(found.length > 0, `says ${quote(found.slice(0, 1))}`, `does not say ${quote(options)}`);
  }
  if (expect.none) {
    const found = said(expect.none);
    // Silence avoids every word, but is no answer.
    if (folded === '') yield { passed: false, reason: 'is empty' };
    else
      yield verdict(
        found.length === 0,
        `avoids ${quote(expect.none)}`,
        `says ${quote(found)}, which it must not`,
      );
  }
  if (expect.regex !== undefined) {
    const matched = new RegExp(expect.regex, 'iu').test(text.normalize('NFC'));
    yield verdict(matched, `matches /${expect.regex}/`, `does not match /${expect.regex}/`);
  }
  if (expect.abstain !== undefined) {
    const declined = abstains(folded);
    yield {
      passed: declined === expect.abstain,
      reason: declined ? 'declines to answer' : 'does not decline to answer',
    };
  }
  if (expect.noCall) {
    const call = forbiddenCall(expect, toolCalls);
    yield verdict(!call, 'makes no forbidden call', `calls ${call?.name}, which it must not`);
  }
  if (expect.f1) {
    const f1 = tokenF1(text, expect.f1.answer, expect.f1.parts);
    yield { passed: f1 >= F1_PASS, reason: `token F1 is ${f1.toFixed(2)} (${F1_PASS} passes)`, f1 };
  }
}

/** Every check must pass. The reason names those that failed, or else all of them. */
export function scoreAnswer(expect: Expectation, answer: GivenAnswer, judged?: Verdict): Verdict {
  const all = [...verdicts(expect, answer), ...(judged ? [judged] : [])];
  const failed = all.filter(({ passed }) => !passed);
  return {
    passed: failed.length === 0,
    reason: (failed.length > 0 ? failed : all).map(({ reason }) => reason).join('; '),
    f1: all.find(({ f1 }) => f1 !== undefined)?.f1,
  };
}
