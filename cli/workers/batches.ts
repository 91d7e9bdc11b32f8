import { modelsOf } from '../../harness/run/check-plan.ts';
import type { Plan } from '../../harness/run/plan.ts';
import { type AnyScenario, outlineOf } from '../../harness/scenario/stored-scenario.ts';

/** Messages played in one batch. It bounds what a thread holds, unless one scenario is larger. */
const LARGEST_BATCH = 3000;
/** A scenario above this share of one thread's work could leave the other threads idle at the end. */
const LARGE_SHARE = 1 / 16;

export interface Batch {
  readonly scenarios: readonly AnyScenario[];
  /** In messages played. */
  readonly size: number;
  readonly turns: number;
}

/**
 * Batches get smaller toward the end, so that all threads finish together. Large scenarios go first for the same
 * reason. With none, they keep their order, and their results can be written as they come.
 */
export function batchesOf(plan: Plan, threads: number): { batches: Batch[]; areEven: boolean } {
  const plays = modelsOf(plan).length * plan.strategies.length * plan.repeats;
  const sized = plan.scenarios.map((scenario) => ({ scenario, ...outlineOf(scenario) }));
  let left = plays * sized.reduce((sum, { messages }) => sum + messages, 0);
  const areEven =
    threads < 2 || sized.every(({ messages }) => plays * messages <= (LARGE_SHARE * left) / threads);
  if (!areEven) sized.sort((a, b) => b.messages - a.messages);
  const batches: { scenarios: AnyScenario[]; size: number; turns: number }[] = [];
  let full = 0;
  for (const { scenario, messages, turns } of sized) {
    let batch = batches.at(-1);
    if (!batch || batch.size >= full) {
      batch = { scenarios: [], size: 0, turns: 0 };
      batches.push(batch);
      full = threads > 1 ? Math.min(LARGEST_BATCH, left / (4 * threads)) : LARGEST_BATCH;
    }
    batch.scenarios.push(scenario);
    batch.size += plays * messages;
    batch.turns += plays * turns;
    left -= plays * messages;
  }
  return { batches, areEven };
}
