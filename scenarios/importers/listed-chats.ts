// Folding, naming, sampling and grouping look at all the chats of an import. They go by a few facts about each, so
// that the messages can wait in the spool.
import { hash } from 'node:crypto';
import type { Spool, Spooled } from '../../harness/files/spool.ts';
import { v8 } from '../../harness/scenario/stored-scenario.ts';
import { type Chat, isEntry } from './chat.ts';
import { fieldOf } from './fields.ts';
import { firstSent, foldRequests } from './fold-requests.ts';
import type { Tally } from './notices.ts';

/** How many messages tell chats apart before any is loaded for folding. Many open with the same greeting. */
const OPENING_MESSAGES = 4;

export interface FiledChat extends Chat {
  readonly file: string;
  readonly position: number;
}

export interface ListedChat
  extends Pick<FiledChat, 'file' | 'position' | 'id' | 'session' | 'trace' | 'continues'> {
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
  const { file, position, id, session, trace, continues, events } = chat;
  const group = groupBy === undefined ? undefined : fieldOf(chat, groupBy);
  const entries = events.filter(isEntry);
  const replyId = entries.find(({ replyId }) => replyId)?.replyId ?? '';
  // The fields are whole records, and would hold every message a second time.
  const body = { ...chat, fields: groupBy === undefined ? [] : [{ [groupBy]: group }] };
  return {
    ...{ file, position, id, session, trace, continues, group },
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

/** Folds the records of single requests into chats, loading only records that could belong to the same one. */
export function foldListed(records: readonly ListedChat[], keeping: Keeping, tally: Tally): ListedChat[] {
  const withRequests = new Set(records.filter(({ isRequest }) => isRequest).map(({ file }) => file));
  // A request that continues a stored response shares no message with the one before it.
  const areLinked = records.some(({ continues }) => continues !== undefined);
  const shortest = records.reduce((least, { opening }) => Math.min(least, opening.length || least), Infinity);
  const families = Map.groupBy(records.entries(), ([order, { session, opening }]) => {
    if (areLinked) return '';
    return session === undefined ? opening.slice(0, shortest).join() || order : `session ${session}`;
  });
  const folded: ListedChat[] = [];
  for (const family of families.values()) {
    const [[order, only], other] = family as [[number, ListedChat], unknown];
    if (!other) {
      folded[order] = only;
      continue;
    }
    const loaded = family.map(([order, listed]) => ({ ...wholeChat(portableChat(listed)), order }));
    for (const { order, ...chat } of foldRequests(loaded, withRequests, tally))
      folded[order] = listChat(chat, keeping);
  }
  return folded.filter(Boolean);
}
