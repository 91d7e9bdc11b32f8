// Most of what a run writes belongs to one conversation. A large run writes those parts as soon as a scenario has been
// played, on the thread that played it, and keeps only the totals in memory.
import type { Spool, Spooled } from '../harness/files/spool.ts';
import type { Message } from '../harness/messages/message.ts';
import type { Brief, Conversation } from '../harness/results/results.ts';
import { conversationWriter, parsePart } from '../harness/results/results-file.ts';
import { CONTROL } from '../harness/strategy/strategy.ts';
import { blamed } from './analysis/blame.ts';
import {
  type AnyConversation,
  type PartName,
  type StoredConversation,
  type Totals,
  totalsOf,
} from './analysis/totals.ts';
import { callRows, probeRows } from './files/csv-tables.ts';
import { conversationXml } from './files/junit.ts';
import { shortTranscript } from './markdown/report.ts';

const PARTS: readonly PartName[] = ['results', 'probes', 'calls', 'junit', 'transcript'];
const MOST_BYTES_A_CHARACTER = 3;

/** Each takes a run's conversations in order. */
const partWriters = (): Record<PartName, (conversation: Conversation) => Iterable<string>> => ({
  results: conversationWriter(),
  probes: (conversation) => [probeRows(conversation)],
  calls: (conversation) => [callRows(conversation)],
  transcript: (conversation) => [shortTranscript(conversation)],
  junit: (conversation) => [conversationXml(conversation)],
});

/** Gives a function from each of a run's conversations, in order, to its part of one file. */
export function partsOf(name: PartName): (conversation: AnyConversation) => Iterable<string | Uint8Array> {
  const write = partWriters()[name];
  return (conversation) => ('part' in conversation ? [conversation.part(name)] : write(conversation));
}

/** The conversations of one scenario, as plain data that can pass between threads. */
export interface WrittenScenario {
  readonly conversations: readonly (Brief & { readonly totals: Totals })[];
  /** Every part of every conversation, and where each ends. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly ends: readonly number[];
}

let scratch = Buffer.alloc(0);

export function writeScenario(played: readonly Conversation[]): WrittenScenario {
  const writers = partWriters();
  const ends: number[] = [];
  let used = 0;
  const conversations = blamed(played, CONTROL).map((conversation) => {
    for (const name of PARTS) {
      for (const chunk of writers[name](conversation)) {
        const most = used + MOST_BYTES_A_CHARACTER * chunk.length;
        if (most > scratch.length) scratch = Buffer.concat([scratch.subarray(0, used)], 2 * most);
        used += scratch.write(chunk, used);
      }
      ends.push(used);
    }
    const { entries: _entries, calls: _calls, turns: _turns, ...brief } = conversation;
    return { ...brief, totals: totalsOf(conversation) };
  });
  // The copy of the texts lets go of the messages that they were cut from.
  return {
    conversations: structuredClone(conversations),
    bytes: new Uint8Array(scratch.subarray(0, used)),
    ends,
  };
}

/** Moves a scenario's parts to the spool. */
export type Store = (written: WrittenScenario) => StoredConversation[];

/** The reports read conversations back in an order of their own, and each needs the messages of those before it. */
const READ_BACK_BYTES = 32_000_000;

export function createStore(spool: Spool): Store {
  /** By scenario, then by the conversation that added them. */
  const readBack = new Map<Spooled, (readonly Message[])[]>();
  let readBytes = 0;

  function stored(
    conversations: WrittenScenario['conversations'],
    read: Spooled,
    ends: readonly number[],
  ): StoredConversation[] {
    function partAt(at: number, name: PartName): Uint8Array {
      const place = at * PARTS.length + PARTS.indexOf(name);
      return read(ends[place - 1] ?? 0, ends[place]);
    }

    function open(at: number): Conversation {
      if (readBytes > READ_BACK_BYTES && !readBack.has(read)) {
        readBack.clear();
        readBytes = 0;
      }
      const added = readBack.getOrInsert(read, []);
      for (let place = Math.min(at, added.length); ; place++) {
        const bytes = partAt(place, 'results');
        const { messages, rest } = parsePart(bytes);
        if (place === added.length) {
          added.push(messages());
          readBytes += bytes.length;
        }
        if (place === at) return rest(added.slice(0, at + 1).flat());
      }
    }

    return conversations.map((conversation, at) => ({
      ...conversation,
      part: (name) => partAt(at, name),
      open: () => open(at),
    }));
  }

  // Apart from `stored`, whose functions would otherwise hold on to the bytes.
  return ({ conversations, bytes, ends }) => stored(conversations, spool.add(bytes), ends);
}
