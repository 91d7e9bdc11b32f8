import type { ProbeResult } from '../../harness/results/results.ts';
import type { Breakdown } from './analysis.ts';
import { rateOf } from './scores.ts';
import type { AnyConversation } from './totals.ts';

/** The last distance, in turns, of each band. */
const BANDS = [2, 5, 10, 20, 50, 100, 200, 500, 1000, Number.POSITIVE_INFINITY];
const BAND_LABELS = BANDS.map((last, band) => {
  const first = (BANDS[band - 1] ?? -1) + 1;
  return Number.isFinite(last) ? `${first}-${last}` : `${first}+`;
});

function bandOf({ distance }: ProbeResult): string | undefined {
  return distance === undefined ? undefined : BAND_LABELS[BANDS.findIndex((last) => distance <= last)];
}

/** The labels in use anywhere in a run, so that all rows share them. */
export interface Labels {
  readonly categories: readonly string[];
  readonly distances: readonly string[];
}

export function labelsOf(conversations: readonly AnyConversation[]): Labels {
  const categories = new Set<string>();
  const bands = new Set<string | undefined>();
  for (const { probes } of conversations) {
    for (const probe of probes) {
      if (probe.category !== undefined) categories.add(probe.category);
      bands.add(bandOf(probe));
    }
  }
  return { categories: [...categories].sort(), distances: BAND_LABELS.filter((label) => bands.has(label)) };
}

export function breakdowns(
  probes: readonly ProbeResult[],
  labels: Labels,
  answered: boolean,
): { byCategory: Breakdown[]; byDistance: Breakdown[] } {
  const split = (
    names: readonly string[],
    labelOf: (probe: ProbeResult) => string | undefined,
  ): Breakdown[] => {
    const groups = Map.groupBy(probes, labelOf);
    return names.map((label) => {
      const group = groups.get(label) ?? [];
      const recall = answered ? rateOf(group, 'recall') : undefined;
      return { label, probes: group.length, recall, retention: rateOf(group, 'retention') };
    });
  };
  return {
    byCategory: split(labels.categories, (probe) => probe.category),
    byDistance: split(labels.distances, bandOf),
  };
}
