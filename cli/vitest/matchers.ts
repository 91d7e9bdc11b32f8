import { NO_MODEL } from '../../harness/providers/model.ts';
import type { Conversation } from '../../harness/results/results.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import { analyse } from '../../reports/analysis/analyse.ts';
import type { Row } from '../../reports/analysis/analysis.ts';
import { scoreOf } from '../../reports/analysis/scores.ts';
import { describeProbe } from '../../reports/describe-probe.ts';
import { applicableRows, controlOf, holdTo, type Limit } from '../../reports/gates.ts';
import { dollars, percent } from '../../reports/text/figures.ts';
import { firstLines } from '../../reports/text/plain.ts';
import type { Run } from '../run/run.ts';
import { namesOf, unknownName } from '../suite/names.ts';
import { MOST_LINES, requireNoErrors } from './errors.ts';

/** The part of a run that a matcher judges. Default: every strategy but the control, on every model. */
export interface Scope {
  readonly strategy?: string;
  readonly model?: string;
  readonly scenario?: string;
}

export interface RateScope extends Scope {
  /** From 0 to 1. Default 1: every probe. */
  readonly atLeast?: number;
}

export interface RunMatchers<Result = void> {
  /** The evidence for the probes was in what the model was sent. Needs no model. */
  toRetain(scope?: RateScope): Result;
  /** The model answered the probes correctly. */
  toRecall(scope?: RateScope): Result;
  /** Net of the strategy's own calls, against the control; `percent` is from 0 to 100. */
  toSaveTokens(percent: number, scope?: Scope): Result;
  toCostAtMost(usd: number, scope?: Scope): Result;
  toHaveNoFindings(scope?: Scope): Result;
  /** The suite's gates, and the baseline if one was given. */
  toPassChecks(): Result;
}

interface Verdict {
  readonly pass: boolean;
  message(): string;
}

interface Measure {
  /** Completes "expected the run ...". */
  readonly claim: string;
  /** The gate that makes the same claim. */
  readonly limit: Limit;
  readonly bound: number;
  readonly show: (value: number) => string;
  readonly explain?: (conversation: Conversation) => string[];
}

function requireRun(received: unknown): Run {
  if (typeof received !== 'object' || received === null || !('results' in received && 'checks' in received)) {
    throw new TypeError('Pass the result of runSuite or runScenario to expect(), and await it first.');
  }
  requireNoErrors(received as Run);
  return received as Run;
}

function requireLimit(value: number, most: number, usage: string): void {
  if (!(typeof value === 'number' && value >= 0 && value <= most)) throw new RangeError(usage);
}

function inScope({ results, analysis }: Run, { strategy, model, scenario }: Scope) {
  const named = [
    ['strategy', strategy, results.strategies],
    ['model', model, results.models],
    ['scenario', scenario, results.scenarios],
  ] as const;
  for (const [kind, name, items] of named) {
    if (name !== undefined && !namesOf(items).includes(name))
      throw new Error(unknownName(kind, name, namesOf(items)));
  }
  const conversations = results.conversations.filter((each) => each.scenario === (scenario ?? each.scenario));
  const { rows } = scenario === undefined ? analysis : analyse({ ...results, conversations });
  const isWanted = (row: Row): boolean =>
    strategy === undefined
      ? row.strategy !== CONTROL || results.strategies.length === 1
      : row.strategy === strategy;
  return {
    conversations,
    hold: (row: Row, { limit, bound }: Measure) =>
      holdTo(limit, bound, row, controlOf(row, rows, results), { ...results, conversations }),
    rows: applicableRows(rows.filter((row) => isWanted(row) && row.model === (model ?? row.model))),
  };
}

/** Throws where there is nothing to judge, since a failed verdict would pass under `.not`. */
function judge(received: unknown, scope: Scope, measure: Measure): Verdict {
  const { rows, conversations, hold } = inScope(requireRun(received), scope);
  if (rows.length === 0)
    throw new Error('Nothing was played for this selection, so there is nothing to judge.');
  const measured = rows.map((row) => {
    const result = hold(row, measure);
    const label = row.model === NO_MODEL.name ? row.strategy : `${row.strategy} on ${row.model}`;
    if ('unmeasured' in result) throw new Error(`Cannot tell for ${label}: ${result.unmeasured}.`);
    return { row, holds: result.passed, line: `${label}: ${measure.show(result.value)}` };
  });
  const failed = measured.filter(({ holds }) => !holds);
  const reasons = ({ model, strategy }: Row): readonly string[] => {
    const own = conversations.filter((each) => each.model === model && each.strategy === strategy);
    return firstLines(own.flatMap(measure.explain ?? (() => [])), MOST_LINES, 'the results');
  };
  const lines = (): string[] =>
    failed.length === 0
      ? [`expected the run not ${measure.claim}`, ...measured.map(({ line }) => line)]
      : [
          `expected the run ${measure.claim}`,
          ...failed.flatMap(({ row, line }) => [line, ...reasons(row).map((reason) => `  ${reason}`)]),
        ];
  return { pass: failed.length === 0, message: () => lines().join('\n') };
}

function judgeRate(
  received: unknown,
  { atLeast = 1, ...scope }: RateScope,
  rate: 'recall' | 'retention',
): Verdict {
  requireLimit(atLeast, 1, 'atLeast is a share from 0 to 1, such as 0.9.');
  return judge(received, scope, {
    claim: `to have a ${rate} of ${atLeast < 1 ? 'at least ' : ''}${percent(atLeast)}`,
    limit: rate === 'recall' ? 'minRecall' : 'minRetention',
    bound: atLeast,
    show: percent,
    explain: (conversation) =>
      conversation.probes
        .filter((probe) => scoreOf(probe, rate) === false)
        .map((probe) => describeProbe(conversation, probe)),
  });
}

type Implemented = {
  [Name in keyof RunMatchers]: (received: unknown, ...rest: Parameters<RunMatchers[Name]>) => Verdict;
};

export const matchers: Implemented = {
  toRetain: (received, scope = {}) => judgeRate(received, scope, 'retention'),

  toRecall: (received, scope = {}) => judgeRate(received, scope, 'recall'),

  toSaveTokens(received, least, scope = {}) {
    requireLimit(least, 100, 'toSaveTokens takes a percentage from 0 to 100.');
    return judge(received, scope, {
      claim: `to save at least ${least}% of the control's tokens`,
      limit: 'minTokensSavedPct',
      bound: least,
      show: (value) => `saves ${percent(value / 100)}`,
    });
  },

  toCostAtMost(received, usd, scope = {}) {
    requireLimit(usd, Number.MAX_VALUE, 'toCostAtMost takes an amount in US dollars.');
    return judge(received, scope, {
      claim: `to cost at most ${dollars(usd)}`,
      limit: 'maxCostUsd',
      bound: usd,
      show: dollars,
    });
  },

  toHaveNoFindings: (received, scope = {}) =>
    judge(received, scope, {
      claim: 'to be free of findings',
      limit: 'maxFindings',
      bound: 0,
      show: (value) => `${value} found`,
      explain: ({ scenario, findings }) =>
        findings.map(
          ({ turn, kind, detail }) => `${scenario}${turn ? `, turn ${turn}` : ''}: ${kind}: ${detail}`,
        ),
    }),

  toPassChecks(received) {
    const { checks } = requireRun(received);
    if (checks.length === 0)
      throw new Error('The run has no checks. Add gates to the suite, or pass a baseline.');
    const failed = checks.filter(({ passed }) => !passed);
    const lines = failed.flatMap(({ name, details }) => [name, ...details.map((detail) => `  ${detail}`)]);
    return {
      pass: failed.length === 0,
      message: () =>
        failed.length === 0
          ? 'expected a check to fail'
          : ['expected every check to pass', ...lines].join('\n'),
    };
  },
};
