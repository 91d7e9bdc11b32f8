import type { Message } from '../messages/message.ts';

const copies = new WeakMap<Message, Message>();

export const hasThinking = ({ native }: Message): boolean =>
  native?.provider === 'anthropic' && native.reasoning !== undefined;

/** A Claude reply without its thinking blocks; the same copy each time. */
export function withoutThinking(message: Message): Message {
  const { native } = message;
  if (!native || !hasThinking(message)) return message;
  let copy = copies.get(message);
  if (!copy) {
    const items = native.items.filter(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
    copy = { ...message, native: { ...native, items, reasoning: undefined } };
    copies.set(message, copy);
  }
  return copy;
}

/** Strips the thinking of all but the newest `keep` turns that have any. */
export function clearThinking(
  messages: readonly Message[],
  keep: number,
): { messages: Message[]; turns: number } {
  const edited = [...messages];
  let [turns, counted] = [0, false];
  for (let at = edited.length - 1; at >= 0; at--) {
    const message = edited[at] as Message;
    if (message.role === 'user') counted = false;
    if (!hasThinking(message)) continue;
    if (!counted) turns++;
    counted = true;
    if (turns > keep) edited[at] = withoutThinking(message);
  }
  return { messages: edited, turns: Math.max(0, turns - keep) };
}
