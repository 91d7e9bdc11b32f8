import type { LedgerEntry } from '../context/ledger.ts';
import type { Trace, TracedCall } from '../play/trace.ts';
import { fromRanges } from '../results/requests.ts';

/** Which entries each request of a trace held. "Main" requests are those outside any aside, numbered from 0. */
export interface Timeline {
  readonly entries: readonly LedgerEntry[];
  /** The turn of each main request. */
  readonly requestTurns: readonly number[];
  /** By a main request's number: the turn of the first request after the one before it, which may be an aside's. */
  readonly nextTurns: readonly number[];
  /** For each entry, how many main requests came before it. A reply was written from the last of them. */
  readonly requestsBefore: readonly number[];
  /** For each entry, the main requests at which it came and went, in turn. */
  readonly presence: readonly (readonly number[] | undefined)[];
  /** For each call, the main request that it is or that came before it. */
  readonly mainRequest: readonly number[];
  /** For each aside's request, whether it holds the entries in which it differs from that main request. */
  readonly asides: ReadonlyMap<number, ReadonlyMap<number, boolean>>;
}

export function timelineOf({ entries, calls }: Trace): Timeline {
  const requestTurns: number[] = [];
  const nextTurns: number[] = [];
  const requestsBefore: number[] = [];
  const presence: (number[] | undefined)[] = new Array(entries.length);
  const mainRequest: number[] = [];
  const asides = new Map<number, Map<number, boolean>>();
  /** The entries of the last main request, and how often each stands in it. */
  const last: number[] = [];
  const copies = new Int32Array(entries.length);

  function addRequest({ seen: { keep, add }, aside, turn, reply = 0 }: TracedCall, call: number): void {
    while (requestsBefore.length < reply) requestsBefore.push(requestTurns.length);
    nextTurns[requestTurns.length] ??= turn;
    // Those that come are counted before those that go, so that one which only moves is never missed.
    const changed: number[] = [];
    countRanges(add, 1, changed);
    for (let at = keep; at < last.length; at++) {
      if (--(copies[last[at] as number] as number) === 0) changed.push(last[at] as number);
    }
    if (aside) {
      asides.set(call, new Map(changed.map((index) => [index, copies[index] !== 0])));
      for (let at = keep; at < last.length; at++) (copies[last[at] as number] as number)++;
      countRanges(add, -1, []);
      return;
    }
    const request = requestTurns.push(turn) - 1;
    for (const index of changed) {
      presence[index] ??= [];
      presence[index].push(request);
    }
    fromRanges(add, last, keep);
  }

  function countRanges(ranges: readonly number[], by: number, arrived: number[]): void {
    for (let at = 0; at < ranges.length; at += 2) {
      const end = (ranges[at] as number) + (ranges[at + 1] as number);
      for (let index = ranges[at] as number; index < end; index++) {
        if (copies[index] === 0) arrived.push(index);
        (copies[index] as number) += by;
      }
    }
  }

  for (const [at, call] of calls.entries()) {
    if (call.kind === 'request') addRequest(call, at);
    mainRequest.push(requestTurns.length - 1);
  }
  while (requestsBefore.length < entries.length) requestsBefore.push(requestTurns.length);
  return { entries, requestTurns, nextTurns, requestsBefore, presence, mainRequest, asides };
}

/** How many of a rising list's numbers are at most `limit`. */
export function countUpTo(rising: readonly number[], limit: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((rising[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const inMainRequest = ({ presence }: Timeline, { index }: LedgerEntry, request: number): boolean =>
  countUpTo(presence[index] ?? [], request) % 2 === 1;

/** Whether the model saw this entry in the request that is call number `call`. */
export const inRequest = (timeline: Timeline, entry: LedgerEntry, call: number): boolean =>
  timeline.asides.get(call)?.get(entry.index) ??
  inMainRequest(timeline, entry, timeline.mainRequest[call] as number);

/**
 * The turn from which no request up to `call` held any of the `holders` of what `source` said. Asides asked at one
 * point stand for the same next request, so what is missing only from one of them left at the first of them.
 */
export function turnLost(
  timeline: Timeline,
  holders: readonly LedgerEntry[],
  source: LedgerEntry,
  call: number,
): number | undefined {
  const upTo = timeline.mainRequest[call] as number;
  let request = timeline.requestsBefore[source.index] as number;
  for (const { index } of holders) {
    const changes = timeline.presence[index] ?? [];
    const count = countUpTo(changes, upTo);
    request = Math.max(request, count % 2 === 1 ? upTo + 1 : (changes[count - 1] ?? 0));
  }
  if (request <= upTo) return timeline.requestTurns[request];
  const next = timeline.asides.has(call) ? timeline.nextTurns[upTo + 1] : undefined;
  return next && Math.max(next, source.turn);
}
