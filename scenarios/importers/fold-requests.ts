import { textOf } from '../../harness/messages/message.ts';
import type { LoggedRequest } from '../../harness/scenario/scenario.ts';
import { type Chat, type ChatEvent, type Entry, isEntry } from './chat.ts';
import { note, type Tally } from './notices.ts';

type Filed = Chat & { readonly file: string };

/** The records of one chat, shortest first. Each repeats the messages of the one before. */
type Chain<Item> = [Item, ...Item[]];

/** A history in the tree of all histories. Records that begin alike share their first nodes. */
interface Node<Item> {
  readonly next: Map<string, Node<Item>>;
  /** The chains whose longest record so far sent exactly this history, oldest first. */
  readonly ends: Chain<Item>[];
  /** Some chain of several records sent this history. */
  folded: boolean;
}

const keyOf = ({ message }: Entry): string => `${message.role} ${textOf(message)}`;
/** The system prompt may hold the time or the like, and then differs between the requests of one chat. */
const isSpoken = (event: ChatEvent): event is Entry => isEntry(event) && event.message.role !== 'system';
const sentBy = (record: Chat): Entry[] =>
  record.events.slice(0, record.asRequest?.sent ?? 0).filter(isSpoken);
const lastOf = <Item>(chain: Chain<Item>): Item => chain.at(-1) as Item;

/** A chat's requests may run on into the next file. A file of finished chats continues no other. */
export const scopeOf = (
  { session, file }: Pick<Filed, 'session' | 'file'>,
  withRequests: ReadonlySet<string>,
): string => session ?? (withRequests.has(file) ? '' : file);

/** The first messages that a record sent, as folding compares them. */
export const firstSent = (record: Chat, count: number): string[] => sentBy(record).slice(0, count).map(keyOf);

/**
 * Makes one chat of the records of a log that has one for each request, and so repeats every chat's start.
 * `withRequests` names the files in which any record is a request.
 */
export function foldRequests<Item extends Filed>(
  records: readonly Item[],
  withRequests: ReadonlySet<string>,
  tally: Tally,
): Item[] {
  const chats = joinShortened(chainsOf(withStoredHistory(records), withRequests), tally);
  if (chats.length < records.length)
    note(tally, 'records of single requests folded into their chats', records.length - chats.length);
  return chats;
}

/** A request that names an earlier response sends only what is new, and the model reads both. */
function withStoredHistory<Item extends Filed>(records: readonly Item[]): Item[] {
  const histories = new Map<string | undefined, readonly ChatEvent[]>();
  return records.map((record) => {
    const { continues, responseId, asRequest } = record;
    const stored = histories.get(continues) ?? [];
    const events = [...stored, ...record.events];
    if (responseId !== undefined) histories.set(responseId, events);
    return asRequest && stored.length > 0
      ? { ...record, events, asRequest: { ...asRequest, sent: stored.length + asRequest.sent } }
      : record;
  });
}

/** A record whose messages begin a longer one is an earlier request of that chat. In the order of the log. */
function chainsOf<Item extends Filed>(
  records: readonly Item[],
  withRequests: ReadonlySet<string>,
): Chain<Item>[] {
  const childOf = (nodes: Map<string, Node<Item>>, key: string): Node<Item> => {
    const node = nodes.get(key) ?? { next: new Map(), ends: [], folded: false };
    nodes.set(key, node);
    return node;
  };
  const roots = new Map<string, Node<Item>>();

  const byFirst = new Map<Item, { chain: Chain<Item>; path: Node<Item>[] }>();
  const bySize = records
    .map((record) => ({ record, sent: sentBy(record) }))
    .sort((a, b) => a.sent.length - b.sent.length);
  for (const { record, sent } of bySize) {
    let node = childOf(roots, scopeOf(record, withRequests));
    const path = sent.map((entry) => {
      node = childOf(node.next, keyOf(entry));
      return node;
    });
    // Each record continues one chain at most, so chats that open with the same words stay apart.
    const earlier = path.findLast((each) => each !== node && each.ends.length > 0)?.ends.shift();
    earlier?.push(record);
    const chain = earlier ?? [record];
    node.ends.push(chain);
    byFirst.set(chain[0], { chain, path });
  }
  for (const { chain, path } of byFirst.values())
    if (chain.length > 1) for (const node of path) node.folded = true;
  return records.flatMap((record) => {
    const { chain, path } = byFirst.get(record) ?? {};
    const isRetry = chain?.length === 1 && path?.at(-1)?.folded;
    return chain && !isRetry ? [chain] : [];
  });
}

function requestOf({ events, asRequest }: Chat): LoggedRequest | undefined {
  const reply = events[asRequest?.sent ?? -1];
  return reply && isEntry(reply) ? reply.request : asRequest?.request;
}

/** The longest record, with the usage and time of each earlier one on the reply that followed it. */
function merged<Item extends Filed>(chain: Chain<Item>): Item {
  if (chain.length === 1) return chain[0];
  const requests = new Map(chain.map((record) => [sentBy(record).length, requestOf(record)]));
  let spoken = 0;
  const events = lastOf(chain).events.map((event): ChatEvent => {
    if (!isSpoken(event)) return event;
    const request = requests.get(spoken++);
    return request && event.message.role === 'assistant'
      ? { ...event, request: { ...event.request, ...request } }
      : event;
  });
  // The first record names the chat, so that the name holds as the log grows.
  return {
    ...chain[0],
    system: lastOf(chain).system,
    tools: chain.findLast(({ tools }) => tools?.length)?.tools,
    fields: chain.toReversed().flatMap(({ fields }) => fields),
    events,
  };
}

/** Where `later` has the reply to the request `earlier`, and whether it holds only an end of that request before it. */
function overlapOf(earlier: Chat, later: Chat): { reply: Entry; isCut: boolean } | undefined {
  const [before, after] = [sentBy(earlier).map(keyOf), sentBy(later)];
  const keys = after.map(keyOf);
  const at = after.findLastIndex(
    ({ message }, place) => message.role === 'assistant' && keys[place - 1] === before.at(-1),
  );
  const reply = after[at];
  return reply && { reply, isCut: keys.slice(0, at).every((key, place) => key === before.at(place - at)) };
}

/** A session's chat so far. */
interface Joined<Item> {
  readonly chat: Item;
  readonly events: ChatEvent[];
  /** Its newest record, and where in `events` the reply to that record goes. */
  last: Item;
  replyAt: number;
  isRebuilt: boolean;
}

/**
 * A program that shortens its history repeats only some of the last request. Where it then went on from a
 * summary, that is a compaction. Where it cut or edited as it went, the whole history is put back together.
 */
function joinShortened<Item extends Filed>(chains: readonly Chain<Item>[], tally: Tally): Item[] {
  const all: Joined<Item>[] = [];
  const newest = new Map<string | undefined, Joined<Item>>();
  for (const chain of chains) {
    const [first, last, chat] = [chain[0], lastOf(chain), merged(chain)];
    const open =
      first.asRequest?.request && first.session !== undefined ? newest.get(first.session) : undefined;
    const overlap = open?.last.asRequest?.request && overlapOf(open.last, first);
    const replies = last.events.length - (last.asRequest?.sent ?? 0);
    if (!open || !overlap) {
      const joined = {
        chat,
        events: [...chat.events],
        last,
        replyAt: chat.events.length - replies,
        isRebuilt: false,
      };
      all.push(joined);
      // A side request, such as one for a title, must not take the place of the chat.
      if (!open || sentBy(last).length > 1) newest.set(first.session, joined);
      continue;
    }
    const reply = { ...overlap.reply, request: requestOf(open.last) };
    const isCompaction = !overlap.isCut && chain.length > 1;
    const skipped = sentBy(first).indexOf(overlap.reply) + 1;
    const spoken = chat.events.filter(isSpoken);
    open.events.length = open.replyAt;
    open.events.push(reply);
    if (isCompaction) {
      const system = chat.events.filter(isEntry).filter((entry) => !isSpoken(entry));
      open.events.push({ history: [...system, ...spoken.slice(0, skipped)] });
    }
    for (const entry of spoken.slice(skipped)) open.events.push(entry);
    Object.assign(open, {
      last,
      replyAt: open.events.length - replies,
      isRebuilt: open.isRebuilt || !isCompaction,
    });
  }
  return all.map(({ chat, events, isRebuilt }) => {
    if (!isRebuilt) return { ...chat, events };
    note(
      tally,
      'chats put back together from shortened requests, whose logged usage therefore does not apply',
    );
    const timed = (event: ChatEvent): ChatEvent =>
      isEntry(event) ? { ...event, request: { at: event.request?.at, model: event.request?.model } } : event;
    return { ...chat, events: events.map(timed) };
  });
}
