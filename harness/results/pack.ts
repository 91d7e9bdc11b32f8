import type { Message } from '../messages/message.ts';
import type { Conversation, Entry, Results } from './results.ts';

export const RESULTS_FORMAT = 'ctxbench-results';
export const RESULTS_VERSION = 1;

export interface PackedConversation extends Omit<Conversation, 'entries'> {
  readonly entries: readonly (Omit<Entry, 'message'> & { readonly message: number })[];
}

/** The results as they are stored: each message once, in a table that the entries point into. */
export interface PackedResults extends Omit<Results, 'conversations'> {
  readonly format: typeof RESULTS_FORMAT;
  readonly version: number;
  readonly messages: readonly Message[];
  readonly conversations: readonly PackedConversation[];
}

export function packResults({ conversations, ...rest }: Results): PackedResults {
  const messages: Message[] = [];
  const byObject = new Map<Message, number>();
  const byText = new Map<string, number>();

  function placeOf(message: Message): number {
    let place = byObject.get(message);
    if (place === undefined) {
      const text = JSON.stringify(message);
      place = byText.get(text) ?? messages.push(message) - 1;
      byText.set(text, place);
      byObject.set(message, place);
    }
    return place;
  }

  const packed = conversations.map((conversation) => ({
    ...conversation,
    entries: conversation.entries.map((entry) => ({ ...entry, message: placeOf(entry.message) })),
  }));
  return { format: RESULTS_FORMAT, version: RESULTS_VERSION, ...rest, messages, conversations: packed };
}

export function unpackResults({
  format: _,
  version: __,
  messages,
  conversations,
  ...rest
}: PackedResults): Results {
  return {
    ...rest,
    conversations: conversations.map((conversation) => ({
      ...conversation,
      entries: conversation.entries.map((entry) => ({
        ...entry,
        message: messages[entry.message] as Message,
      })),
    })),
  };
}
