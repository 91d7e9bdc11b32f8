import type { Call } from './results.ts';

/** Runs of consecutive numbers, as first and count in pairs. They number the items from `from` on. */
export function toRanges<Item>(
  items: readonly Item[],
  indexOf: (item: Item, at: number) => number,
  from = 0,
): number[] {
  const ranges: number[] = [];
  let next = -1;
  for (let at = from; at < items.length; at++) {
    const index = indexOf(items[at] as Item, at);
    if (index === next) (ranges[ranges.length - 1] as number) += 1;
    else ranges.push(index, 1);
    next = index + 1;
  }
  // A list that grew by pushing keeps room for 16 more, and a run holds one of these for every call.
  return ranges.slice();
}

/** The numbers that `toRanges` made ranges of. They replace those of `indexes` after the first `keep`. */
export function fromRanges(
  ranges: readonly number[],
  indexes: number[] = [],
  keep = indexes.length,
): number[] {
  let length = keep;
  for (let at = 0; at < ranges.length; at += 2) {
    const end = (ranges[at] as number) + (ranges[at + 1] as number);
    for (let index = ranges[at] as number; index < end; index++) indexes[length++] = index;
  }
  if (length < indexes.length) indexes.length = length;
  return indexes;
}

/** The entries of each call's request, in order. It builds every list, so use it on demand. */
export function* readRequests(
  calls: readonly Pick<Call, 'request' | 'purpose' | 'aside'>[],
): Generator<readonly number[]> {
  let base: readonly number[] = [];
  for (const call of calls) {
    const entries = fromRanges(call.request.add, base.slice(0, call.request.keep));
    if (call.purpose === 'reply' && !call.aside) base = entries;
    yield entries;
  }
}
