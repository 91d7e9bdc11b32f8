/**
 * A cut leaves the user's messages, then the record, then the newest steps whole. It quotes only from the
 * messages that it is given, so that in a chain it never brings back what another step took out.
 */

import type { Message, MessageDraft } from '../../harness/messages/message.ts';
import type { StrategyEnv } from '../../harness/strategy/strategy.ts';
import type { CountTokens } from '../../harness/tokens/counter.ts';
import { abridged } from '../text.ts';
import { freshRoundAt, hasCalls, isSummary, isSystem, questionAt, roundEnd, startsTurn } from '../turns.ts';
import { choose, type Material } from './choose.ts';
import { rankingFor } from './rank.ts';
import { readAll } from './read.ts';
import { type Entry, readRecord, sourcesOf, writeRecord } from './record.ts';

/** In tokens, but for `threshold`. */
export interface Sizes {
  readonly budget: number;
  /** What a cut leaves in all. Between the two, it depends on how much is still in play. */
  readonly least: number;
  readonly most: number;
  /** The score from which a passage is in play. */
  readonly threshold: number;
  /** The newest steps. */
  readonly recent: number;
  /** The user's older messages. */
  readonly instructions: number;
  /** The record's lists of values. */
  readonly values: number;
}

/** What the record's `meta` keeps for the next cut. */
type State = {
  readonly entries: readonly Entry[];
  /** The replies that the cut left after the record. */
  readonly replies: number;
};

/** A first guess, which the count of the finished record corrects. */
const CHARACTERS_PER_TOKEN = 3.6;
/** How much of an old answer stays beside its question. */
const ANSWER = { characters: 120, tokens: 40 };

export const isReply = ({ role }: Message): boolean => role === 'assistant';
/** The record, or the reply that stands between it and a user message. */
export const isFromCut = ({ meta }: Message): boolean => meta?.workingSet !== undefined;
const recordIn = (messages: readonly Message[]): Message | undefined => messages.find(isFromCut);
const stateOf = (record: Message | undefined): State | undefined =>
  record?.meta?.workingSet as State | undefined;

export function repliesSinceCut(messages: readonly Message[]): number {
  const replies = messages.slice(messages.findLastIndex(isFromCut) + 1).filter(isReply).length;
  return replies - (stateOf(recordIn(messages))?.replies ?? 0);
}

/** Where the steps that stay whole begin. They always hold the unread results or the question. */
function recentStart(chat: readonly Message[], sizes: Sizes, count: CountTokens): number {
  const earliest = chat.findLastIndex(isFromCut) + 1;
  let start = chat.length;
  for (let left = sizes.recent; start > earliest; start--) {
    left -= count(chat[start - 1] as Message);
    if (left < 0) break;
  }
  start = Math.min(roundEnd(chat, start), freshRoundAt(chat), chat.length - 1);
  if (start > earliest && start - 1 === questionAt(chat)) start--;
  // A question such as "do the second one" means nothing without the answer before it.
  const before = start > earliest && start === questionAt(chat) ? chat[start - 1] : undefined;
  return before && isReply(before) && count(before) <= sizes.instructions / 3 ? start - 1 : start;
}

/** The user's messages that stay: the current one, the first, then the shortest, as long ones are mostly pasted text. */
function instructionsIn(
  old: readonly Message[],
  question: Message | undefined,
  sizes: Sizes,
  count: CountTokens,
): Set<Message> {
  const [first, ...others] = old.filter((message) => startsTurn(message) && message !== question);
  const kept = new Set(question && [question]);
  let left = sizes.instructions;
  for (const message of first ? [first, ...others.reverse().sort((a, b) => count(a) - count(b))] : []) {
    if (count(message) > (message === first ? sizes.budget / 2 : left)) continue;
    kept.add(message);
    left -= count(message) + ANSWER.tokens / 2;
  }
  return kept;
}

function shortAnswer(answer: Message | undefined, count: CountTokens): MessageDraft {
  if (answer && !hasCalls(answer) && count(answer) <= ANSWER.tokens) return answer;
  return {
    role: 'assistant',
    content: abridged(answer?.content ?? '', ANSWER.characters) || 'Working on it.',
  };
}

/** Reasoning is outside the budget, so that of an old answer must not pile up from cut to cut. */
const withoutOldReasoning = (message: MessageDraft): MessageDraft =>
  message.native?.reasoning ? { ...message, native: undefined } : message;

/** What stays of the old messages. The start of its answer follows each of the user's, so that the roles alternate. */
function dialogueOf(
  old: readonly Message[],
  instructions: ReadonlySet<Message>,
  count: CountTokens,
): MessageDraft[] {
  const dialogue: MessageDraft[] = [];
  let answer: Message | undefined;
  let isOpen = false;
  for (const message of old) {
    if (isFromCut(message)) continue;
    if (message.role === 'user' && answer) {
      if (isOpen) dialogue.push(shortAnswer(answer, count));
      [answer, isOpen] = [undefined, false];
    }
    if (isSystem(message) || isSummary(message) || instructions.has(message)) {
      dialogue.push(message);
      if (!isSystem(message)) isOpen = message.role === 'user';
    } else if (isReply(message) && (!answer || message.content.trim() !== '')) answer = message;
  }
  return isOpen ? [...dialogue, shortAnswer(answer, count)] : dialogue;
}

function materialOf(
  chat: readonly Message[],
  staying: ReadonlySet<MessageDraft>,
  history: readonly Message[],
): Material {
  const record = recordIn(chat);
  const entries = stateOf(record)?.entries;
  const carried =
    record && entries ? readRecord({ content: record.content, entries }, repliesSinceCut(chat)) : [];
  const since = readAll(chat.filter((message) => !isFromCut(message)));
  const leaving = sourcesOf(since.filter(({ message }) => !staying.has(message)));
  return {
    sources: [...carried, ...leaving].sort((a, b) => b.age - a.age),
    staying: chat.filter((message) => staying.has(message)),
    since,
    ranking: rankingFor(history),
  };
}

/** The request after a cut, unless `isWorthIt` turns down the size that its history would have. */
export function cut(
  messages: readonly Message[],
  sizes: Sizes,
  { history, countTokens: count }: StrategyEnv,
  isWorthIt: (tokens: number) => boolean,
): readonly MessageDraft[] | undefined {
  const chat = messages.filter((message) => !isSystem(message));
  const start = recentStart(chat, sizes, count);
  const [old, recent] = [chat.slice(0, start), chat.slice(start)];
  if (!old.some(isReply)) return undefined;
  const splitAt = messages.flatMap((message, at) => (isSystem(message) ? [] : at))[start];
  const instructions = instructionsIn(old, chat[questionAt(chat)], sizes, count);
  const dialogue = dialogueOf(messages.slice(0, splitAt), instructions, count);
  const whole = count(recent) + count(dialogue.filter(({ role }) => role !== 'system'));
  if (!isWorthIt(whole)) return undefined;

  // A large unread result is gone by the next cut, so it takes room from the record only to meet the budget.
  const lasting = whole - Math.max(0, count(recent) - sizes.recent);
  const usual = Math.max(sizes.most - lasting, sizes.values);
  const most = whole < sizes.budget ? Math.min(usual, sizes.budget - whole) : usual;
  const material = materialOf(chat, new Set([...dialogue, ...recent]), history);
  const noted: MessageDraft = {
    role: 'assistant',
    content: 'Noted.',
    meta: { summary: true, workingSet: {} },
  };
  for (let scale = CHARACTERS_PER_TOKEN; ;) {
    const choices = choose(material, {
      least: Math.min(most, sizes.least - lasting) * scale,
      most: most * scale,
      values: Math.min(sizes.values, most / 3) * scale,
      threshold: sizes.threshold,
    });
    const { content, entries } = writeRecord(material.sources, choices);
    // Counting is the slow part, so a cut that is plainly too small stops here.
    if (!isWorthIt(whole + Math.min(most, content.length / scale))) return undefined;
    const workingSet: State = { entries, replies: recent.filter(isReply).length };
    const record: MessageDraft = {
      role: 'user',
      content,
      meta: { summary: true, toolOutput: true, workingSet },
    };
    const written = recent[0]?.role === 'user' ? [record, noted] : [record];
    const tokens = count(written);
    // To write the record a second time is worth it only to stay near its size, or within the budget.
    const fits = tokens <= most || (tokens <= most * 1.1 && whole + tokens <= sizes.budget);
    if (fits || entries.length === 0)
      return isWorthIt(whole + tokens)
        ? [...dialogue.map(withoutOldReasoning), ...written, ...messages.slice(splitAt)]
        : undefined;
    scale = Math.min(scale * 0.9, content.length / tokens);
  }
}
