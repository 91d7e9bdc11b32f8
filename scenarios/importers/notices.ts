/** Counts what an import skips or changes. A reason reads well before a colon and a number. */
export type Tally = Map<string, number>;

export function note(tally: Tally, reason: string, count = 1): void {
  tally.set(reason, (tally.get(reason) ?? 0) + count);
}

export function noticesOf(tally: Tally, file: string): string[] {
  return Array.from(tally, ([reason, count]) => `${file}: ${reason}: ${count}.`);
}
