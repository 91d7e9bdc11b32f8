/** Counts what an import skips or changes. A reason reads well before a colon and a number. */
export type Tally = Map<string, number>;

export const MEDIA = 'images, sounds and files replaced by a short note';
export const REWOUND = 'replies left out because the user rewound past them';

/** With `place`, the notice also says where the first one is. */
export function note(tally: Tally, reason: string, count = 1, place?: string): void {
  const placed = `${reason} (first: `;
  const key =
    place === undefined
      ? reason
      : ([...tally.keys()].find((key) => key.startsWith(placed)) ?? `${placed}${place})`);
  tally.set(key, (tally.get(key) ?? 0) + count);
}

export function addTally(tally: Tally, more: Tally): void {
  for (const [key, count] of more) {
    const [, reason = key, place] = /^(.*?) \(first: (.*)\)$/s.exec(key) ?? [];
    note(tally, reason, count, place);
  }
}

export const countsOf = (tally: Tally): string =>
  Array.from(tally, ([reason, count]) => `${reason}: ${count}`).join('; ');

export function noticesOf(tally: Tally, file: string): string[] {
  return Array.from(tally, ([reason, count]) => `${file}: ${reason}: ${count}.`);
}
