import type { EvidenceState, ProbeResult, Results } from '../../harness/results/results.ts';
import { type Cluster, type Sample, sampleOf } from '../../harness/statistics/clustered.ts';
import type { PairedCounts } from '../../harness/statistics/paired.ts';
import { keyOf } from './key-of.ts';
import type { AnyConversation } from './totals.ts';

export type Measure = 'recall' | 'retention';

export function isRetained(evidence: EvidenceState | null | undefined): boolean {
  return evidence === 'verbatim' || evidence === 'carried';
}

/** Answered wrongly, or asked without its evidence. */
export function isMiss({ recalled, evidence }: ProbeResult): boolean {
  return recalled === false || evidence === 'lost';
}

/** Missing where the measure does not apply to the probe. */
export function scoreOf(probe: ProbeResult, measure: Measure): boolean | undefined {
  if (measure === 'recall') return probe.recalled;
  return probe.evidence === undefined ? undefined : isRetained(probe.evidence);
}

/** These were picked by their request, so their rate says nothing of a row's own. */
const isPairedOnly = ({ sampled }: ProbeResult, measure: Measure): boolean =>
  measure === 'recall' && sampled !== undefined;

export const unsampledIn = (conversations: readonly AnyConversation[]): number =>
  conversations
    .flatMap(({ probes }) => probes)
    .filter(({ recalled, sampled }) => recalled === undefined && sampled === undefined).length;

export function rateOf(probes: readonly ProbeResult[], measure: Measure): number | undefined {
  const scored = probes.filter(
    (probe) => scoreOf(probe, measure) !== undefined && !isPairedOnly(probe, measure),
  );
  return scored.length ? scored.filter((probe) => scoreOf(probe, measure)).length / scored.length : undefined;
}

/**
 * Gives each probe of a model a slot by scenario, repeat and position, the same for every strategy,
 * so that pairing two strategies is one pass over two arrays.
 */
export interface Slots {
  /** By scenario, then repeat. */
  readonly starts: ReadonlyMap<string, ReadonlyMap<number, number>>;
  /** Where each group's slots end. */
  readonly ends: readonly number[];
  /** By scenario: the place of its group in `ends`. */
  readonly groupOf: ReadonlyMap<string, number>;
  readonly repeats: number;
}

/** A scenario that names no group is a group of its own. */
export function slotsOf(conversations: readonly AnyConversation[], scenarios: Results['scenarios']): Slots {
  const named = new Map(scenarios.map(({ name, group }) => [name, group]));
  const groups = Map.groupBy(
    Map.groupBy(conversations, (each) => each.scenario),
    ([scenario]) => named.get(scenario) ?? keyOf(scenario),
  );
  const starts = new Map<string, Map<number, number>>();
  const groupOf = new Map<string, number>();
  const ends: number[] = [];
  let next = 0;
  for (const group of groups.values()) {
    for (const [scenario, played] of group) {
      const repeats = new Map<number, number>();
      for (const [repeat, strategies] of Map.groupBy(played, (each) => each.repeat)) {
        repeats.set(repeat, next);
        next += strategies.reduce((most, each) => Math.max(most, each.probes.length), 0);
      }
      starts.set(scenario, repeats);
      groupOf.set(scenario, ends.length);
    }
    ends.push(next);
  }
  const repeats = conversations.reduce((most, { repeat }) => Math.max(most, repeat), 1);
  return { starts, ends, groupOf, repeats };
}

const UNSCORED = -1;
/** Added to a score that counts only beside another strategy's. */
const PAIRED_ONLY = 2;

/** One strategy's results on one measure. */
export interface Scores {
  readonly slots: Slots;
  readonly values: Int8Array;
}

export function scoresOf(conversations: readonly AnyConversation[], slots: Slots, measure: Measure): Scores {
  const values = new Int8Array(slots.ends.at(-1) ?? 0).fill(UNSCORED);
  for (const { scenario, repeat, probes } of conversations) {
    let slot = slots.starts.get(scenario)?.get(repeat) as number;
    for (const probe of probes) {
      // A strategy that forgets everything gets each abstention right, which would offset what it lost.
      const isLeftOut = measure === 'recall' && probe.abstention;
      const pairedOnly = isPairedOnly(probe, measure);
      // A tied probe has the same score under every strategy, whatever that would be.
      const score = pairedOnly && probe.sampled === 'tied' ? false : scoreOf(probe, measure);
      values[slot++] =
        isLeftOut || score === undefined ? UNSCORED : Number(score) + (pairedOnly ? PAIRED_ONLY : 0);
    }
  }
  return { slots, values };
}

/** The scores clustered by group. */
export function clustered({ slots, values }: Scores): Sample | undefined {
  const clusters = slots.ends.map((end, group): Cluster => {
    const scored = values
      .subarray(slots.ends[group - 1] ?? 0, end)
      .filter((value) => value !== UNSCORED && value < PAIRED_ONLY);
    return { sum: scored.reduce((sum, value) => sum + value, 0), count: scored.length };
  });
  return sampleOf(clusters);
}

/** For each group, how `own` did beside `other` on the probes that both have. */
export function paired(own: Scores, other: Scores): PairedCounts[] {
  let slot = 0;
  return own.slots.ends.map((end) => {
    let [probes, lost, gained] = [0, 0, 0];
    for (; slot < end; slot++) {
      const mine = own.values[slot] as number;
      const theirs = other.values[slot] as number;
      if (mine === UNSCORED || theirs === UNSCORED) continue;
      probes++;
      if (mine < theirs) lost++;
      if (mine > theirs) gained++;
    }
    return { probes, lost, gained, repeats: own.slots.repeats };
  });
}
