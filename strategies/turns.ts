import type { Message } from '../harness/messages/message.ts';

export const isSystem = (message: Message): boolean => message.role === 'system';
export const isSummary = (message: Message): boolean => message.meta?.summary === true;
export const hasCalls = (message: Message | undefined): boolean => Boolean(message?.toolCalls?.length);

/** A user message that the user wrote, as opposed to a summary in that role. */
export const startsTurn = (message: Message): boolean => message.role === 'user' && !isSummary(message);

/** Where the current question is, or -1. */
export const questionAt = (messages: readonly Message[]): number => messages.findLastIndex(startsTurn);

/** The nearest place at or before `at` where a cut parts no result from its call. */
export function roundStart(messages: readonly Message[], at: number): number {
  let start = at;
  while (start > 0 && messages[start]?.role === 'tool') start--;
  return start;
}

/** The nearest place at or after `at` where a cut parts no result from its call. */
export function roundEnd(messages: readonly Message[], at: number): number {
  let end = at;
  while (messages[end]?.role === 'tool') end++;
  return end;
}

/** Where the tool round that the model has yet to read begins; the length if there is none. */
export function freshRoundAt(messages: readonly Message[]): number {
  const last = messages.findLastIndex((message) => !isSystem(message));
  return messages[last]?.role === 'tool' ? roundStart(messages, last) : messages.length;
}

/**
 * Moves a cut forward until what follows can open a request. Gemini refuses a call that no user message
 * precedes, so the rounds of an earlier turn go with that turn's question.
 */
function validCut(messages: readonly Message[], wanted: number, question: number): number {
  let cut = roundEnd(messages, wanted);
  for (let at = cut; at < question && messages[at]?.role !== 'user'; at++) {
    if (messages[at]?.role === 'tool') cut = at + 1;
  }
  return Math.min(cut, freshRoundAt(messages));
}

/** Whether a message outlasts any cut: system messages, another step's summary and the current question. */
const isPinned = (message: Message, at: number, question: number): boolean =>
  at === question || isSystem(message) || isSummary(message);

/**
 * The pinned messages and those from `wanted` on, or from the next valid place. Fresh tool results always
 * stay. Returns `messages` if nothing goes.
 */
export function keepFrom(messages: readonly Message[], wanted: number): readonly Message[] {
  const question = questionAt(messages);
  const firstToGo = messages.findIndex((message, at) => !isPinned(message, at, question));
  if (firstToGo === -1 || wanted <= firstToGo) return messages;
  const cut = validCut(messages, wanted, question);
  const kept = messages.filter((message, at) => at >= cut || isPinned(message, at, question));
  return kept.length === messages.length ? messages : kept;
}

/** The pinned messages and as many of the newest others as fit `budget` with them. */
export function keepNewest(
  messages: readonly Message[],
  budget: number,
  sizeOf: (message: Message) => number,
): readonly Message[] {
  const question = questionAt(messages);
  let left = budget;
  messages.forEach((message, at) => {
    if (isPinned(message, at, question)) left -= sizeOf(message);
  });
  const newestToGo = messages.findLastIndex((message, at) => {
    if (isPinned(message, at, question)) return false;
    left -= sizeOf(message);
    return left < 0;
  });
  return keepFrom(messages, newestToGo + 1);
}

/** Drops each chain of tool rounds that the assistant has followed with an answer. */
export function withoutFinishedTools(messages: readonly Message[]): readonly Message[] {
  const kept: Message[] = [];
  let chainLength = 0;
  for (const message of messages) {
    if (message.role === 'tool' || hasCalls(message)) {
      chainLength++;
    } else {
      if (message.role === 'assistant') kept.length -= chainLength;
      chainLength = 0;
    }
    kept.push(message);
  }
  return kept.length === messages.length ? messages : kept;
}
