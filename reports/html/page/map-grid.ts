import { readRequests } from '../../../harness/results/requests.ts';
import type { ShownCall, ShownEntry } from './conversation.ts';
import { FATES, fatesOf } from './fates.ts';

/** The map is never finer than this, so drawing takes the same time for 200 turns as for 5,000. */
const MAX_COLUMNS = 300;
const MAX_BANDS = 120;
const CLEARED = FATES.indexOf('cleared');

export interface MapColumn {
  /** The requests that it stands for, as places in `MapGrid.requests`; it shows the last of them. */
  readonly from: number;
  readonly to: number;
  /** For each band of messages that had been written by then, a place in `FATES`. */
  readonly bands: readonly number[];
}

export interface MapGrid {
  /** The calls that ask for a reply. */
  readonly requests: readonly ShownCall[];
  /** The entries of the conversation's own history, in order. */
  readonly history: readonly number[];
  /** For each request, how much of the history had been written. */
  readonly written: readonly number[];
  readonly bandSize: number;
  readonly columns: readonly MapColumn[];
}

/** A band shows its most present message, except that clearing, which leaves the neighbours in, wins. */
function bandsOf(fates: Uint8Array, history: readonly number[], written: number, bandSize: number): number[] {
  const bands: number[] = new Array(Math.ceil(written / bandSize)).fill(0);
  for (let at = 0; at < written; at++) {
    const band = Math.floor(at / bandSize);
    const [before, fate] = [bands[band] as number, fates[history[at] as number] as number];
    bands[band] = before === CLEARED || fate === CLEARED ? CLEARED : Math.max(before, fate);
  }
  return bands;
}

export function mapGrid(entries: readonly ShownEntry[], calls: readonly ShownCall[]): MapGrid {
  const requests = calls.filter(({ purpose }) => purpose === 'reply');
  const history = entries.flatMap(({ origin, aside }, at) =>
    aside || origin === 'strategy' || origin === 'side' ? [] : at,
  );
  const bandSize = Math.ceil(history.length / MAX_BANDS) || 1;
  const step = Math.ceil(requests.length / MAX_COLUMNS);
  const written: number[] = [];
  const columns: MapColumn[] = [];
  let known = 0;
  for (const request of readRequests(requests)) {
    const at = written.length;
    const { reply, turn } = requests[at] as ShownCall;
    // Entries are numbered as they are written, so the history so far is all that precedes the reply.
    const end = reply ?? request.reduce((last, entry) => Math.max(last, entry), -1) + 1;
    const existed = (entry: number | undefined): boolean =>
      entry !== undefined && entry < end && (entries[entry] as ShownEntry).turn <= turn;
    while (existed(history[known])) known++;
    written.push(known);
    if ((at + 1) % step !== 0 && at + 1 < requests.length) continue;
    const bands = bandsOf(fatesOf(entries, request), history, known, bandSize);
    columns.push({ from: at - (at % step), to: at + 1, bands });
  }
  return { requests, history, written, bandSize, columns };
}
