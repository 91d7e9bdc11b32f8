import { hasThinking, withoutThinking } from '../edits/strip-thinking.ts';
import type { JsonObject, Message } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { Model } from '../providers/model.ts';
import type { Cell } from './cell.ts';
import { enterCopies } from './enter-copies.ts';
import type { Line } from './line.ts';
import type { Outgoing } from './take-output.ts';

/** Newer Claude models sign a thinking block over all that came before it, and refuse it after an edit. */
function bindsThinking({ id, provider, params }: Model): boolean {
  const binding = (params?.thinking as JsonObject | undefined)?.block_binding as JsonObject | undefined;
  const unbound =
    /claude-(3|(opus|sonnet|haiku)-4)/.test(id) || binding?.prefix_mismatch_behavior === 'drop_block';
  return provider === 'anthropic' && !unbound;
}

/**
 * Strips every thinking block once an edit has changed what comes before one of them.
 * Anthropic allows that, but neither a gap in the middle nor bringing a block back.
 */
export function releaseThinking<T extends Outgoing>(cell: Cell, line: Line, outgoing: T): T {
  if (outgoing.firedAtTokens === undefined || !bindsThinking(cell.model)) return outgoing;
  const { messages: given } = outgoing;
  let messages = given.map((message) => (line.stripped.has(message.id) ? withoutThinking(message) : message));
  const intact = sharedPrefix<Message>(line.sent.concat(line.fresh), messages);
  if (messages.findLastIndex(hasThinking) >= intact) {
    line.stripped = new Set([...line.stripped, ...messages.filter(hasThinking).map(({ id }) => id)]);
    messages = messages.map(withoutThinking);
  }
  if (sharedPrefix(given, messages) === given.length) return outgoing;
  enterCopies(cell, line, given, messages);
  return { ...outgoing, messages, tokens: cell.countTokens(messages) };
}
