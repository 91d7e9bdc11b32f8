import { readRequests } from '../../../harness/results/requests.ts';
import type { PageCall, PageConversation, PageEntry } from '../page-data.ts';
import { callsOf, type Placed } from './data.ts';
import { type Fate, fateAt, fatesOf } from './fates.ts';

/** About a column to a pixel. Past it, drawing takes no longer for more requests. */
const MAX_COLUMNS = 1000;

/** Neighbours in the history, from `from` up to `to`, that shared a fate in one request. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly fate: Fate;
}

export interface MapColumn {
  /** The requests that it stands for, as places in `MapGrid.requests`; it shows the last of them. */
  readonly from: number;
  readonly to: number;
  readonly stretches: readonly Stretch[];
}

/** Where a probe's request meets one message of its evidence. */
export interface EvidenceMark {
  readonly request: number;
  readonly message: number;
  /** `elsewhere`: this message was not sent, but a summary, reply or copy may hold the fact. */
  readonly state: 'sent' | 'lost' | 'elsewhere';
}

export interface MapGrid {
  /** The calls that ask for a reply. */
  readonly requests: readonly Placed<PageCall>[];
  /** The entries of the conversation's own history, in order. */
  readonly history: readonly number[];
  /** For each request, how much of the history had been written. */
  readonly written: readonly number[];
  readonly columns: readonly MapColumn[];
  readonly marks: readonly EvidenceMark[];
}

export function stretchesOf(fates: Uint8Array, history: readonly number[], written: number): Stretch[] {
  const stretches: Stretch[] = [];
  let from = 0;
  for (let to = 1; to <= written; to++) {
    const first = history[from] as number;
    if (to < written && fates[history[to] as number] === fates[first]) continue;
    stretches.push({ from, to, fate: fateAt(fates, first) });
    from = to;
  }
  return stretches;
}

export function mapGrid(conversation: PageConversation): MapGrid {
  const { entries, probes } = conversation;
  const requests = callsOf(conversation).filter(({ purpose }) => purpose === 'reply');
  const history = entries.flatMap(({ origin, aside }, at) =>
    aside || origin === 'strategy' || origin === 'side' ? [] : at,
  );
  const rows = new Map(history.map((entry, at) => [entry, at]));
  const probesByCall = Map.groupBy(probes, ({ call }) => call);
  const step = Math.ceil(requests.length / MAX_COLUMNS);
  const written: number[] = [];
  const columns: MapColumn[] = [];
  const marks: EvidenceMark[] = [];
  let known = 0;
  for (const request of readRequests(requests)) {
    const at = written.length;
    const { reply, turn, index } = requests[at] as Placed<PageCall>;
    // Entries are numbered as they are written, so the history so far is all that precedes the reply.
    const end = reply ?? request.reduce((last, entry) => Math.max(last, entry), -1) + 1;
    const existed = (entry: number | undefined): boolean =>
      entry !== undefined && entry < end && (entries[entry] as PageEntry).turn <= turn;
    while (existed(history[known])) known++;
    written.push(known);
    for (const { evidence, evidenceEntries } of probesByCall.get(index) ?? []) {
      for (const entry of evidenceEntries) {
        const message = rows.get(entry);
        const state = request.includes(entry) ? 'sent' : evidence === 'lost' ? 'lost' : 'elsewhere';
        if (message !== undefined) marks.push({ request: at, message, state });
      }
    }
    if ((at + 1) % step !== 0 && at + 1 < requests.length) continue;
    const stretches = stretchesOf(fatesOf(entries, request), history, known);
    columns.push({ from: at - (at % step), to: at + 1, stretches });
  }
  return { requests, history, written, columns, marks };
}
