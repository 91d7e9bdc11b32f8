import { type Message, textOf } from '../../harness/messages/message.ts';
import type { CountTokens } from '../../harness/tokens/counter.ts';
import { isSystem, roundEnd } from '../turns.ts';
import { Dictionary, type Postings } from './dictionary.ts';
import { termsOf } from './terms.ts';
import { sharedVocabulary, type Term, type Vocabulary } from './vocabulary.ts';

/** What is kept or dropped as one: a message, or a tool call with its results. */
export interface Passage {
  readonly messages: readonly Message[];
  /** The place of its first message in the history. */
  readonly start: number;
  /** The nearest passage at or before it that the user wrote, or -1. */
  readonly opener: number;
  readonly tokens: number;
  readonly terms: readonly Postings[];
  readonly labels: readonly Postings[];
}

/** An inverted index of the start of one conversation. */
export interface HistoryIndex {
  readonly vocabulary: Vocabulary;
  readonly passages: Passage[];
  /** How much each passage adds to the conversation for its size. A flat list, since ranking reads thousands. */
  readonly densities: number[];
  /** The same for their lengths in terms. */
  readonly lengths: number[];
  readonly terms: Dictionary;
  readonly labels: Dictionary;
  /** The place of each indexed message in the history, by id. */
  readonly places: Map<string, number>;
  totalLength: number;
  totalTokens: number;
}

/** Logs and group chats put who spoke, and when, before a colon. */
const LABEL = /^[^\n?!"{]{1,48}?(?:: |：)/;
/** Long tool results are searched by their start, which bounds the work for one message. */
const MAX_CHARACTERS = 20_000;
const DENSITY_POWER = 0.3;

export function createIndex(): HistoryIndex {
  const vocabulary = sharedVocabulary();
  return {
    vocabulary,
    passages: [],
    densities: [],
    lengths: [],
    terms: new Dictionary(vocabulary),
    labels: new Dictionary(vocabulary),
    places: new Map(),
    totalLength: 0,
    totalTokens: 0,
  };
}

export function splitLabel(message: Message): { label: string; body: string } {
  const text = textOf(message).slice(0, MAX_CHARACTERS);
  const label = LABEL.exec(text)?.[0] ?? '';
  return { label, body: text.slice(label.length) };
}

/** How many messages of the history it holds. */
export function indexedEnd({ passages }: HistoryIndex): number {
  const last = passages.at(-1);
  return last ? last.start + last.messages.length : 0;
}

/**
 * Makes the index hold exactly the history before `end`. It mostly grows, but an aside shares it and may have
 * gone further, or another way, and that must leave no trace.
 */
export function syncIndex(
  index: HistoryIndex,
  history: readonly Message[],
  end: number,
  countTokens: CountTokens,
): void {
  let start = 0;
  for (let last = index.passages.at(-1); last; last = index.passages.at(-1)) {
    const lastEnd = indexedEnd(index);
    if (lastEnd <= end && history[lastEnd - 1] === last.messages.at(-1)) {
      start = lastEnd;
      break;
    }
    removeLast(index, last);
  }
  while (start < end) {
    const messages = history.slice(start, roundEnd(history, start + 1));
    append(index, messages, start, countTokens(messages));
    start += messages.length;
  }
}

function append(index: HistoryIndex, messages: readonly Message[], start: number, tokens: number): void {
  const at = index.passages.length;
  // System messages are always sent, so there is no need to find them.
  const parts = messages.filter((message) => !isSystem(message)).map(splitLabel);
  const [words, labelWords]: [Term[], Term[]] = [[], []];
  for (const { label, body } of parts) {
    termsOf(body, index.vocabulary, words);
    termsOf(label, index.vocabulary, labelWords);
  }
  const terms = post(index.terms, words, at);
  const labels = post(index.labels, labelWords, at);
  // A first mention tends to state a fact, and later ones to refer to it.
  const novelty = terms.reduce((sum, postings) => sum + 1 / postings.passages.length, 1);
  const opener = messages[0]?.role === 'user' ? at : (index.passages.at(-1)?.opener ?? -1);
  index.densities.push((novelty / tokens) ** DENSITY_POWER);
  index.passages.push({ messages, start, opener, tokens, terms, labels });
  index.lengths.push(words.length);
  for (const [offset, message] of messages.entries()) index.places.set(message.id, start + offset);
  index.totalLength += words.length;
  index.totalTokens += tokens;
}

/** Gives the postings of each distinct word, in the order of first use. */
function post(dictionary: Dictionary, words: readonly Term[], at: number): Postings[] {
  const posted: Postings[] = [];
  for (const word of words) {
    const postings = dictionary.enter(word);
    const { passages, counts } = postings;
    if (passages.length > 0 && passages[passages.length - 1] === at) (counts[counts.length - 1] as number)++;
    else {
      passages.push(at);
      counts.push(1);
      posted.push(postings);
    }
  }
  return posted;
}

function removeLast(index: HistoryIndex, last: Passage): void {
  index.passages.pop();
  index.densities.pop();
  for (const postings of last.terms.concat(last.labels)) {
    postings.passages.pop();
    postings.counts.pop();
  }
  for (const message of last.messages) index.places.delete(message.id);
  index.totalLength -= index.lengths.pop() as number;
  index.totalTokens -= last.tokens;
}
