import { hash } from 'node:crypto';
import { type MessageDraft, type ToolDefinition, textOf } from '../messages/message.ts';
import { countO200k } from './o200k.ts';

/** Counts that fixtures keep hold only for this encoding. */
export const ENCODING = 'o200k_base';

/** The role and the separators. */
export const MESSAGE_OVERHEAD = 4;

/** The tokens of a text, a message or a list of messages. A list costs the sum of its messages. */
export type CountTokens = (input: string | MessageDraft | readonly MessageDraft[]) => number;

/** Token counts by a digest of the text. */
export interface KnownCounts {
  get(digest: string): number | undefined;
  set(digest: string, count: number): unknown;
}

/**
 * A counter that counts each message once. Messages must not change after they are counted.
 * `extra` adds tokens for each place where one of its keys stands in a text.
 */
export function createCounter(
  known?: KnownCounts,
  extra: Readonly<Record<string, number>> = {},
): CountTokens {
  const keys = Object.keys(extra).map(RegExp.escape);
  const withExtra = keys.length > 0 ? new RegExp(keys.join('|'), 'g') : undefined;
  // Counts that are not kept go by the text itself, which is quicker than a digest of it.
  const counts = known ?? new Map<string, number>();
  const byMessage = new WeakMap<MessageDraft, number>();

  function countText(text: string): number {
    if (text === '') return 0;
    const key = known ? hash('sha256', text, 'base64url').slice(0, 12) : text;
    let count = counts.get(key);
    if (count === undefined) {
      count = countO200k(text);
      counts.set(key, count);
    }
    for (const found of (withExtra && text.match(withExtra)) ?? []) count += extra[found] as number;
    return count;
  }

  function countMessage(message: MessageDraft): number {
    let count = byMessage.get(message);
    if (count === undefined) {
      count = MESSAGE_OVERHEAD + countText(textOf(message)) + countText(message.native?.reasoning ?? '');
      count += message.imageTokens ?? 0;
      byMessage.set(message, count);
    }
    return count;
  }

  return counterOf(countText, countMessage);
}

export const counterOf =
  (countText: (text: string) => number, countMessage: (message: MessageDraft) => number): CountTokens =>
  (input) => {
    if (typeof input === 'string') return countText(input);
    if (!Array.isArray(input)) return countMessage(input as MessageDraft);
    let total = 0;
    for (const message of input) total += countMessage(message);
    return total;
  };

export function countToolTokens(tools: readonly ToolDefinition[], countTokens: CountTokens): number {
  if (tools.length === 0) return 0;
  return countTokens(
    JSON.stringify(tools.map(({ name, description, parameters }) => ({ name, description, parameters }))),
  );
}
