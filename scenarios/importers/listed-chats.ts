// Folding, naming, sampling and grouping look at all the chats of an import. They go by a few facts about each, so
// that the messages can wait in the spool.
import { hash } from 'node:crypto';
import type { Spool, Spooled } from '../../harness/files/spool.ts';
import { v8 } from '../../harness/scenario/stored-scenario.ts';
import { type Chat, isEntry } from './chat.ts';
import { fieldOf } from './fields.ts';
import { firstSent, foldRequests, scopeOf } from './fold-requests.ts';
import type { Tally } from './notices.ts';

/** How many messages tell chats apart before any is loaded for folding. Many open with the same greeting. */
const OPENING_MESSAGES = 4;

export interface FiledChat extends Chat {
  readonly file: string;
  readonly position: number;
}

export interface ListedChat
  extends Pick<FiledChat, 'file' | 'position' | 'id' | 'session' | 'trace' | 'continues' | 'responseId'> {
  /** Its value of the `groupBy` field. */
  readonly group: unknown;
  /**
   * The provider's id of the first reply, which a resumed or forked session repeats under a new session id.
   * A short id is a counter, which any other chat may share, and is left out.
   */
  readonly firstReplyId: string | undefined;
  readonly compactions: number;
  readonly isRequest: boolean;
  /** A digest of each of the first messages that it sent. */
  readonly opening: readonly string[];
  readonly body: FiledChat | Spooled;
}

export interface Keeping {
  readonly spool: Spool | undefined;
  readonly groupBy: string | undefined;
}

export function listChat(chat: FiledChat, { spool, groupBy }: Keeping): ListedChat {
  const { file, position, id, session, trace, continues, responseId, events } = chat;
  const group = groupBy === undefined ? undefined : fieldOf(chat, groupBy);
  const entries = events.filter(isEntry);
  const replyId = entries.find(({ replyId }) => replyId)?.replyId ?? '';
  // The fields are whole records, and would hold every message a second time.
  const body = { ...chat, fields: groupBy === undefined ? [] : [{ [groupBy]: group }] };
  return {
    ...{ file, position, id, session, trace, continues, responseId, group },
    firstReplyId: replyId.length >= 20 ? replyId : undefined,
    compactions: events.length - entries.length,
    isRequest: chat.asRequest?.request !== undefined,
    opening: firstSent(chat, OPENING_MESSAGES).map((key) => hash('sha256', key, 'base64').slice(0, 8)),
    body: spool ? spool.add(v8().serialize(body)) : body,
  };
}

/** The form that can be sent to another thread. */
export const portableChat = ({ body }: ListedChat): FiledChat | Uint8Array =>
  typeof body === 'function' ? body() : body;

export const wholeChat = (chat: FiledChat | Uint8Array): FiledChat =>
  chat instanceof Uint8Array ? v8().deserialize(chat) : chat;

/** For each record, a name that it shares with all those that could be requests of the same chat. */
function familiesOf(records: readonly ListedChat[], withRequests: ReadonlySet<string>): string[] {
  const startOf = (record: ListedChat, length: number): string =>
    JSON.stringify([scopeOf(record, withRequests), ...record.opening.slice(0, length)]);
  const whole = new Set(records.map((record) => startOf(record, OPENING_MESSAGES)));
  const families = records.map((record, order) => {
    if (record.session !== undefined) return startOf(record, 0);
    // The shortest record that this one begins with, which may be itself.
    const starts = record.opening.map((_, at) => startOf(record, at + 1));
    return starts.find((start) => whole.has(start)) ?? String(order);
  });
  // A request that continues a stored response shares no message with the one before it.
  const continued = new Set(records.flatMap(({ continues }) => continues ?? []));
  const isLinked = ({ continues, responseId = '' }: ListedChat): boolean =>
    continues !== undefined || continued.has(responseId);
  const linked = new Set(families.filter((_, order) => isLinked(records[order] as ListedChat)));
  return families.map((family) => (linked.has(family) ? 'linked' : family));
}

/** Folds the records of single requests into chats, with one family of them in memory at a time. */
export function foldListed(records: readonly ListedChat[], keeping: Keeping, tally: Tally): ListedChat[] {
  const withRequests = new Set(records.filter(({ isRequest }) => isRequest).map(({ file }) => file));
  const families = familiesOf(records, withRequests);
  const folded: (ListedChat | undefined)[] = [...records];
  for (const [family, orders] of Map.groupBy(records.keys(), (order) => families[order])) {
    if (orders.length === 1) continue;
    const loaded = orders.map((order) => ({
      ...wholeChat(portableChat(records[order] as ListedChat)),
      order,
    }));
    const chats = foldRequests(loaded, withRequests, tally);
    if (chats.length === orders.length && family !== 'linked') continue;
    for (const order of orders) folded[order] = undefined;
    for (const { order, ...chat } of chats) folded[order] = listChat(chat, keeping);
  }
  return folded.filter((chat) => chat !== undefined);
}
