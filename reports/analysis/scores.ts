import type { Conversation, EvidenceState, ProbeResult } from '../../harness/results/results.ts';
import { type Cluster, type Sample, sampleOf } from '../../harness/statistics/clustered.ts';
import { groupBy } from './grouping.ts';

export type Measure = 'recall' | 'retention';

export function isRetained(evidence: EvidenceState | null | undefined): boolean {
  return evidence === 'verbatim' || evidence === 'carried';
}

/** Missing where the measure does not apply to the probe. */
export function scoreOf(probe: ProbeResult, measure: Measure): boolean | undefined {
  if (measure === 'recall') return probe.recalled;
  return probe.evidence === undefined ? undefined : isRetained(probe.evidence);
}

export function rateOf(probes: readonly ProbeResult[], measure: Measure): number | undefined {
  const scored = probes.filter((probe) => scoreOf(probe, measure) !== undefined);
  return scored.length ? scored.filter((probe) => scoreOf(probe, measure)).length / scored.length : undefined;
}

/**
 * Gives each probe of a model a slot by scenario, repeat and position, the same for every strategy,
 * so that pairing two strategies is one pass over two arrays.
 */
export interface Slots {
  /** By scenario, then repeat. */
  readonly starts: ReadonlyMap<string, ReadonlyMap<number, number>>;
  /** Where each scenario's slots end. */
  readonly ends: readonly number[];
}

export function slotsOf(conversations: readonly Conversation[]): Slots {
  const starts = new Map<string, Map<number, number>>();
  const ends: number[] = [];
  let next = 0;
  for (const [scenario, played] of groupBy(conversations, (each) => each.scenario)) {
    const repeats = new Map<number, number>();
    for (const [repeat, strategies] of groupBy(played, (each) => each.repeat)) {
      repeats.set(repeat, next);
      next += strategies.reduce((most, each) => Math.max(most, each.probes.length), 0);
    }
    starts.set(scenario, repeats);
    ends.push(next);
  }
  return { starts, ends };
}

const UNSCORED = -1;

/** One strategy's results on one measure. */
export interface Scores {
  readonly slots: Slots;
  readonly values: Int8Array;
}

export function scoresOf(conversations: readonly Conversation[], slots: Slots, measure: Measure): Scores {
  const values = new Int8Array(slots.ends.at(-1) ?? 0).fill(UNSCORED);
  for (const { scenario, repeat, probes } of conversations) {
    let slot = slots.starts.get(scenario)?.get(repeat) as number;
    for (const probe of probes) values[slot++] = Number(scoreOf(probe, measure) ?? UNSCORED);
  }
  return { slots, values };
}

/** The scores clustered by scenario; with `less`, their differences on the probes that both have. */
export function clustered({ slots, values }: Scores, less?: Scores): Sample | undefined {
  let slot = 0;
  const clusters = slots.ends.map((end): Cluster => {
    let sum = 0;
    let count = 0;
    for (; slot < end; slot++) {
      const own = values[slot] as number;
      const other = less ? (less.values[slot] as number) : 0;
      if (own === UNSCORED || other === UNSCORED) continue;
      sum += own - other;
      count++;
    }
    return { sum, count };
  });
  return sampleOf(clusters);
}
