import { hash } from 'node:crypto';
import { type Message, type MessageDraft, textOf } from '../harness/messages/message.ts';
import type { ServerContext, StrategyOutput } from '../harness/strategy/strategy.ts';
import { frozenCopy } from './options.ts';

function asMessage(draft: MessageDraft): Message {
  if (typeof draft?.role !== 'string' || typeof draft.content !== 'string') {
    throw new Error(
      'the strategy returned something that is not a message. Each needs a role and text as content.',
    );
  }
  if (draft.id !== undefined && Object.isFrozen(draft)) return draft as Message;
  const id = draft.id ?? `new-${hash('sha256', `${draft.role}\n${textOf(draft)}`, 'hex').slice(0, 12)}`;
  return frozenCopy({ ...draft, id }) as Message;
}

/** What a strategy returned, in the form in which a strategy is given messages: frozen, and each with an id. */
export function readOutput(output: StrategyOutput): { messages: readonly Message[]; server?: ServerContext } {
  const { messages, server } = (Array.isArray(output) ? { messages: output } : (output ?? {})) as Exclude<
    StrategyOutput,
    readonly unknown[]
  >;
  if (!Array.isArray(messages))
    throw new Error('the strategy did not return a list of messages. Return the messages to send.');
  return { messages: messages.map(asMessage), server };
}
