/** The settings to try, with their ranges taken from the conversations as the control played them. */

import type { JsonObject } from '../../harness/messages/message.ts';
import type { Conversation } from '../../harness/results/results.ts';
import { percentile } from '../../harness/statistics/percentile.ts';
import { usageOf } from '../../reports/analysis/totals.ts';
import type { Setting } from './trials.ts';

export interface Rung extends Setting {
  readonly entry: JsonObject;
}

/** The settings of one strategy, from the one that keeps the most to the one that keeps the least. */
export interface Ladder {
  readonly rungs: readonly Rung[];
  /** The strategy goes by prices, so each cache policy takes a play of its own. */
  readonly readsPrices?: boolean;
}

export const SHRINK = 'shrink-tool-results';

const RUNGS = 12;
const STEP = 0.75;
/** The saving of `retrieve` follows its budget closely, so finer steps pay. */
const FINE = { rungs: 20, step: 0.85 };
const LEAST_TOKENS = 100;
/** A few very long conversations must not push the whole range out of reach of the others. */
const LONG = 90;

/**
 * A cap cuts a result before the model has read it. Probes cannot see that loss, since the logged replies go on as
 * if it had. So a cap may touch only this part of the share of steps that the margin lets a setting lose.
 */
const CUT_UNREAD = 0.2;

/** Falling sizes, to two digits. */
function sizes(top: number, least: number, { rungs = RUNGS, step = STEP } = {}): number[] {
  const all = Array.from({ length: rungs }, (_, at) => Math.round(Number((top * step ** at).toPrecision(2))));
  return [...new Set(all)].filter((size) => size >= least);
}

const part = (size: number, share: number): number => Math.round(Number((size * share).toPrecision(2)));
const short = (size: number): string => (size >= 1000 ? `${size / 1000}k` : String(size));

const rung = (use: string, numbers: readonly number[], options: JsonObject): Rung => ({
  name: [use, ...numbers.map(short)].join('-'),
  entry: { use, ...options },
});

export const withPolicy = (setting: Rung, cache: string | undefined): Rung =>
  cache === undefined
    ? setting
    : { name: `${setting.name}-cache-${cache}`, entry: { ...setting.entry, cache } };

export const chainOf = (first: Rung, second: Rung): Rung => ({
  name: `${first.name.replace(SHRINK, 'shrink')}+${second.name}`,
  entry: { use: 'chain', steps: [first.entry, second.entry] },
});

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** A strategy that rewrites each request gets little from the cache, so it can only win below this size of request. */
function uncachedLimit(control: readonly Conversation[], requests: readonly number[], top: number): number {
  const { costUsd, uncachedCostUsd } = usageOf(control);
  // Half as much again, since some of its requests do share a prefix.
  const affordable = 1.5 * sum(requests) * (costUsd && uncachedCostUsd ? costUsd / uncachedCostUsd : 1);
  let limit = top;
  while (sum(requests.map((size) => Math.min(size, limit))) > affordable) limit *= FINE.step;
  return limit;
}

export function laddersFor(control: readonly Conversation[], margin: number): Ladder[] {
  const long = (sizeOf: (played: Conversation) => number): number =>
    percentile(control.map(sizeOf), LONG) ?? 0;
  const inHistory = ({ entries }: Conversation, ...roles: string[]): number[] =>
    entries.flatMap(({ aside, message, tokens }) => (!aside && roles.includes(message.role) ? tokens : []));
  const chat = (played: Conversation): number[] => inHistory(played, 'user', 'assistant', 'tool');
  const requestsOf = ({ calls }: Conversation): number[] =>
    calls.flatMap(({ purpose, countedTokens }) => (purpose === 'reply' ? countedTokens : []));

  const history = long((played) => sum(chat(played)));
  const request = long((played) => requestsOf(played).reduce((most, size) => Math.max(most, size), 0));
  // The system prompt and the tools count toward a budget for the whole request, and cannot be cut.
  const fixed = Math.max(0, request - history);
  const results = control.flatMap((played) => inHistory(played, 'tool'));
  const allResults = long((played) => sum(inHistory(played, 'tool')));
  const turns = long((played) => inHistory(played, 'user').length);
  const budgets = sizes(history * STEP, LEAST_TOKENS);
  const whole = (budget: number): number => Math.max(part(fixed + budget, 1), Math.ceil(fixed + budget / 2));

  const ladder = (values: readonly number[], rungOf: (value: number) => Rung): Ladder => ({
    rungs: [...new Map(values.map(rungOf).map((each) => [each.name, each])).values()],
  });
  const windows = [0.35, 0.5, 0.75].map((share) =>
    ladder(budgets, (budget) => {
      const [maxTokens, trimTo] = [whole(budget), whole(budget * share)];
      return rung('token-window', [maxTokens, trimTo], { maxTokens, trimTo: Math.min(trimTo, maxTokens) });
    }),
  );
  const general: Ladder[] = [
    {
      ...ladder(sizes(history, LEAST_TOKENS), (size) => rung('working-set', [size], { historyTokens: size })),
      readsPrices: true,
    },
    ladder(
      sizes(uncachedLimit(control, control.flatMap(requestsOf), request), fixed + LEAST_TOKENS, FINE),
      (maxTokens) => rung('retrieve', [maxTokens], { maxTokens }),
    ),
    ...windows,
    ladder(budgets, (budget) => rung('token-window', [whole(budget)], { maxTokens: whole(budget) })),
    ladder(sizes(STEP * turns, 1), (maxUserTurns) => rung('window', [maxUserTurns], { maxUserTurns })),
    ladder(sizes(STEP * long((played) => chat(played).length), 2), (maxMessages) =>
      rung('last-messages', [maxMessages], { maxMessages }),
    ),
  ];
  if (results.length === 0) return general;

  const largest = results.reduce((most, size) => Math.max(most, size), 0);
  const leastCap = Math.max(LEAST_TOKENS, percentile(results, 100 * (1 - margin * CUT_UNREAD)) ?? 0);
  const kept = sizes(allResults / 2, LEAST_TOKENS);
  return [
    ...general,
    ladder(sizes(turns, 1), (maxUserTurns) => ({
      name: `window-${maxUserTurns}-no-tools`,
      entry: { use: 'window', maxUserTurns, removeToolMessages: true },
    })),
    // The first rung cuts nothing, and only takes the spacing out of JSON.
    ladder(sizes(Math.max(largest * 1.2, 2 * LEAST_TOKENS), leastCap), (maxResultTokens) =>
      rung(SHRINK, [maxResultTokens], { maxResultTokens }),
    ),
    ...[0.5, 1].map((share) =>
      ladder(kept, (keepTokens) => {
        const minTokens = part(keepTokens, share);
        return rung('mask-tool-results', [keepTokens, minTokens], { keepTokens, minTokens });
      }),
    ),
    ladder(budgets, (budget) =>
      rung('clear-tool-results', [whole(budget)], { trigger: { inputTokens: whole(budget) } }),
    ),
  ];
}
