// Moves the parts of a scenario's conversations out of memory, and reads them back for the reports.
import type { Spool, Spooled } from '../harness/files/spool.ts';
import type { Message } from '../harness/messages/message.ts';
import type { Conversation } from '../harness/results/results.ts';
import { parsePart } from '../harness/results/results-file.ts';
import type { PartName, StoredConversation } from './analysis/totals.ts';
import type { PartBytes, WrittenScenario } from './parts.ts';
import type { ResultsDraft } from './results-draft.ts';

/** `whole` are the conversations themselves, where this thread has them. The first few are kept, to save reading. */
export type Store = (written: WrittenScenario, whole?: readonly Conversation[]) => StoredConversation[];

interface StoredParts extends Pick<PartBytes, 'ranges'> {
  readonly read: Spooled;
}

/** The reports read conversations back in an order of their own, and each needs the messages of those before it. */
const READ_BACK_BYTES = 32_000_000;

function partIn({ read, ranges }: StoredParts, at: number, name: PartName): Uint8Array {
  const range = ranges[at]?.[name];
  if (!range) throw new Error(`Conversation ${at} was stored without its ${name} part.`);
  return read(...range);
}

export function createStore(spool: Spool, draft?: ResultsDraft): Store {
  /** By scenario, then by the conversation that added them. */
  const readBack = new Map<StoredParts, (readonly Message[])[]>();
  let [readBytes, wholeBytes] = [0, 0];

  function open(results: StoredParts, at: number): Conversation {
    if (readBytes > READ_BACK_BYTES && !readBack.has(results)) {
      readBack.clear();
      readBytes = 0;
    }
    const added = readBack.getOrInsert(results, []);
    for (let place = Math.min(at, added.length); ; place++) {
      const bytes = partIn(results, place, 'results');
      const { messages, rest } = parsePart(bytes);
      if (place === added.length) {
        added.push(messages());
        readBytes += bytes.length;
      }
      if (place === at) return rest(added.slice(0, at + 1).flat());
    }
  }

  const stored = (
    conversations: WrittenScenario['conversations'],
    results: StoredParts,
    others: StoredParts,
    whole: readonly Conversation[] | undefined,
  ): StoredConversation[] =>
    conversations.map((conversation, at) => ({
      ...conversation,
      part: (name) => partIn(name === 'results' ? results : others, at, name),
      open: () => (whole ? { ...(whole[at] as Conversation), ...conversation } : open(results, at)),
    }));

  // Apart from `stored`, whose functions would otherwise hold on to the bytes.
  return ({ conversations, results, others }, whole) => {
    wholeBytes += whole ? results.bytes.length : 0;
    const read = draft?.add(conversations[0]?.scenario as string, results.bytes) ?? spool.add(results.bytes);
    return stored(
      conversations,
      { read, ranges: results.ranges },
      { read: spool.add(others.bytes), ranges: others.ranges },
      wholeBytes <= READ_BACK_BYTES ? whole : undefined,
    );
  };
}
