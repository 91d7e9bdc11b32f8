import type { Call, RequestRanges } from './results.ts';

/** Runs of consecutive numbers, as first and count in pairs. */
export function toRanges(indexes: readonly number[]): number[] {
  const ranges: number[] = [];
  let next = -1;
  for (const index of indexes) {
    if (index === next) (ranges[ranges.length - 1] as number) += 1;
    else ranges.push(index, 1);
    next = index + 1;
  }
  return ranges;
}

function expand(base: readonly number[], { keep, add }: RequestRanges): number[] {
  const entries = base.slice(0, keep);
  for (let at = 0; at < add.length; at += 2) {
    const [first, count] = [add[at] as number, add[at + 1] as number];
    for (let offset = 0; offset < count; offset++) entries.push(first + offset);
  }
  return entries;
}

/** The entries of each call's request, in order. It builds every list, so use it on demand. */
export function* readRequests(
  calls: readonly Pick<Call, 'request' | 'purpose' | 'aside'>[],
): Generator<readonly number[]> {
  let base: readonly number[] = [];
  for (const call of calls) {
    const entries = expand(base, call.request);
    if (call.purpose === 'reply' && !call.aside) base = entries;
    yield entries;
  }
}
