// Most of what a run writes belongs to one conversation. A large run writes those parts as soon as a scenario has been
// played, on the thread that played it, and keeps only the totals in memory.
import { MOST_BYTES_A_CHARACTER } from '../harness/files/replace-file.ts';
import type { Brief, Conversation } from '../harness/results/results.ts';
import { BETWEEN_PARTS, conversationWriter } from '../harness/results/results-file.ts';
import { CONTROL } from '../harness/strategy/strategy.ts';
import { blamed } from './analysis/blame.ts';
import { type AnyConversation, type PartName, type Totals, totalsOf } from './analysis/totals.ts';
import { callRows, probeRows } from './files/csv-tables.ts';
import { conversationXml } from './files/junit.ts';
import { shortTranscript } from './markdown/report.ts';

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

/** Some parts of a scenario's conversations, one after another. */
export interface PartBytes {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** By conversation and then by name: where its part starts and ends. */
  readonly ranges: readonly Partial<Record<PartName, readonly [number, number]>>[];
}

/** The conversations of one scenario, as plain data that can pass between threads. */
export interface WrittenScenario {
  readonly conversations: readonly (Brief & { readonly totals: Totals })[];
  /** Just as results.json holds them. */
  readonly results: PartBytes;
  readonly others: PartBytes;
}

let scratch = Buffer.alloc(0);

function writeParts(
  conversations: readonly Conversation[],
  names: readonly PartName[],
  between = '',
): PartBytes {
  const writers = partWriters();
  let used = 0;
  function write(text: string): void {
    const most = used + MOST_BYTES_A_CHARACTER * text.length;
    if (most > scratch.length) scratch = Buffer.concat([scratch.subarray(0, used)], 2 * most);
    used += scratch.write(text, used);
  }
  const ranges = conversations.map((conversation, at) => {
    if (at > 0) write(between);
    return Object.fromEntries(
      names.map((name) => {
        const start = used;
        for (const text of writers[name](conversation)) write(text);
        return [name, [start, used] as const];
      }),
    );
  });
  return { bytes: new Uint8Array(scratch.subarray(0, used)), ranges };
}

export function writeScenario(played: readonly Conversation[]): WrittenScenario {
  const conversations = blamed(played, CONTROL);
  const briefs = conversations.map((conversation) => {
    const { entries: _entries, calls: _calls, turns: _turns, ...brief } = conversation;
    return { ...brief, totals: totalsOf(conversation) };
  });
  return {
    // The copy of the texts lets go of the messages that they were cut from.
    conversations: structuredClone(briefs),
    results: writeParts(conversations, ['results'], BETWEEN_PARTS),
    others: writeParts(conversations, ['probes', 'calls', 'junit', 'transcript']),
  };
}
