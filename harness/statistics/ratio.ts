import type { Bounds } from './clustered.ts';
import { studentT } from './student-t.ts';

/** The geometric mean of positive ratios with its 95% t interval; missing for fewer than two. */
export function ratioInterval(ratios: readonly number[]): Bounds | undefined {
  if (ratios.length < 2) return undefined;
  const logs = ratios.map(Math.log);
  const mean = logs.reduce((sum, log) => sum + log, 0) / logs.length;
  const variance = logs.reduce((sum, log) => sum + (log - mean) ** 2, 0) / (logs.length - 1);
  const half = studentT(logs.length - 1) * Math.sqrt(variance / logs.length);
  return { value: Math.exp(mean), low: Math.exp(mean - half), high: Math.exp(mean + half) };
}
