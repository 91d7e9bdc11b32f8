/** Sizes the recording that confirms a choice, by pricing the very probes that its run will draw. */

import { costOf } from '../../harness/cost/cost.ts';
import { ratesOf } from '../../harness/cost/token-scale.ts';
import { DEFAULT_MAX_COST_USD } from '../../harness/recording/budget.ts';
import { questionOf, shuffled } from '../../harness/run/sampling.ts';
import { keyOf } from '../../reports/analysis/key-of.ts';
import { usualModel } from './shipping.ts';
import { FULL, type Setting, type Trials } from './trials.ts';

export interface RecordingSize {
  /** The most probes to ask for. Missing where all of them fit the cap. */
  readonly maxProbes?: number;
  /** At most, for that many and for all. */
  readonly costUsd: number;
  readonly wholeCostUsd: number;
}

/** Our token counts are estimates, and a request that writes the cache costs more than its input. */
const HEADROOM = 1.25;

/** Missing where a model has no price. */
export async function sizeRecording(
  all: readonly Trials[],
  chosen: readonly Setting[],
): Promise<RecordingSize | undefined> {
  const byQuestion = new Map<string, number>();
  // The replies that a scenario leaves to the model are paid for whatever the sample.
  let costUsd = 0;
  for (const trials of all) {
    const model = usualModel(trials);
    const price = model?.price;
    if (!price) return undefined;
    for (const setting of [FULL, ...chosen]) {
      for (const played of await trials.conversations(setting)) {
        // What a log lacks is not sent, so this goes by our own count of the request.
        const costs = played.calls.map(({ countedTokens }) =>
          costOf(price, { input: countedTokens * ratesOf(model.id).code, output: trials.plan.replyTokens }),
        );
        for (const [at, { aside, reply = -1 }] of played.calls.entries()) {
          if (!aside && played.entries[reply]?.origin !== 'script') costUsd += costs[at] as number;
        }
        for (const probe of played.probes) {
          const key = keyOf(played.scenario, questionOf(played, probe)?.id);
          byQuestion.set(key, (byQuestion.get(key) ?? 0) + (costs[probe.call ?? -1] ?? 0));
        }
      }
    }
  }
  const drawn = shuffled(await (all[0] as Trials).conversations(FULL));
  const prices = drawn.map(({ scenario, id }) => byQuestion.get(keyOf(scenario, id)) ?? 0);
  const wholeCostUsd = prices.reduce((sum, price) => sum + price, costUsd);
  for (const [at, price] of prices.entries()) {
    if (at > 0 && (costUsd + price) * HEADROOM > DEFAULT_MAX_COST_USD)
      return { maxProbes: at, costUsd, wholeCostUsd };
    costUsd += price;
  }
  return { costUsd, wholeCostUsd };
}
