import type { Message } from '../../harness/messages/message.ts';

/**
 * `original` if a framework left it as it was, or else a copy with the changes. The provider's own form of a
 * reply would overrule them, so the copy has none.
 */
export function edited(
  original: Message,
  { content, toolCalls = [] }: Pick<Message, 'content' | 'toolCalls'>,
): Message {
  const { native: _, toolCalls: before = [], ...plain } = original;
  const sameCalls = toolCalls.length === before.length && toolCalls.every((call, at) => call === before[at]);
  if (content === original.content && sameCalls) return original;
  return { ...plain, content, ...(toolCalls.length > 0 && { toolCalls }) };
}

/** Frameworks hold the agent's own prompt apart from the messages that they manage. */
export function splitPrompt(messages: readonly Message[]): [prompt: Message[], rest: Message[]] {
  const length = messages[0]?.role === 'system' ? 1 : 0;
  return [messages.slice(0, length), messages.slice(length)];
}
