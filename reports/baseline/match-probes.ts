import { keyOf } from '../analysis/key-of.ts';
import type { BaselineProbe } from './baseline.ts';

/** From the surest match to the loosest: unchanged, a new expectation, a reworded question. */
const KEYS: readonly ((probe: BaselineProbe) => string)[] = [
  ({ question, expected }) => keyOf(question, expected),
  ({ question }) => question,
  ({ expected }) => expected,
];

/**
 * For each old probe, the place of the same one among the new, if it is still there.
 * Turn numbers are no help, since one added turn moves them all. Equal probes are matched in order.
 */
export function matchProbes(
  old: readonly BaselineProbe[],
  now: readonly BaselineProbe[],
): (number | undefined)[] {
  const matches: (number | undefined)[] = old.map(() => undefined);
  for (const key of KEYS) {
    const taken = new Set(matches);
    const free = [...now.keys()].filter((place) => !taken.has(place)).reverse();
    const waiting = Map.groupBy(free, (place) => key(now[place] as BaselineProbe));
    for (const [place, probe] of old.entries()) matches[place] ??= waiting.get(key(probe))?.pop();
  }
  return matches;
}
