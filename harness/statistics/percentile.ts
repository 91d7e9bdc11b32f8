/** By nearest rank, so the result is a value that was really seen. */
export function percentile(values: readonly number[], percent: number): number | undefined {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil((percent * values.length) / 100) - 1)];
}
