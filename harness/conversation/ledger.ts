import { type Message, type MessageDraft, textOf } from '../messages/message.ts';
import type { Entry } from '../results/results.ts';
import { fold } from '../scoring/text-match.ts';
import type { CountTokens } from '../strategy/strategy.ts';

/** The model calls that a strategy or server wrote a message from. */
export interface Authorship {
  readonly key: string;
  /** What those calls were shown, folded; missing for a server, which saw all that the message covers. */
  readonly shown?: string;
  /** What they answered, folded. */
  readonly written: readonly string[];
  /** The text is encrypted or a placeholder. */
  readonly opaque: boolean;
}

/** An entry while its conversation runs. */
export interface LedgerEntry {
  readonly index: number;
  readonly message: Message;
  readonly turn: number;
  readonly tokens: number;
  readonly origin: Entry['origin'];
  aside: boolean;
  readonly edits: LedgerEntry | undefined;
  covers: readonly LedgerEntry[] | undefined;
  readonly authorship: Authorship | undefined;
  /** How many main requests came before it. A reply was written from the last of them. */
  readonly requestsBefore: number;
  /** How often it stands in the last main request. */
  copiesSent: number;
  /** The main requests at which it came and went, in turn. */
  readonly presence: number[];
  folded: string | undefined;
}

export interface EntryFacts {
  readonly turn: number;
  readonly origin: Entry['origin'];
  readonly aside: boolean;
  readonly edits?: LedgerEntry;
  readonly authorship?: Authorship;
}

export function foldedText(entry: LedgerEntry): string {
  entry.folded ??= fold(textOf(entry.message));
  return entry.folded;
}

function deepFreeze(value: unknown): void {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return;
  Object.freeze(value);
  for (const inner of Object.values(value)) deepFreeze(inner);
}

/** Equal for messages that a model cannot tell apart by their text and calls. */
export const textKey = ({ role, content, toolCalls, toolCallId, isError }: MessageDraft): string =>
  `${role} ${toolCallId ?? ''} ${isError ?? false} ${toolCalls?.length ? JSON.stringify(toolCalls) : ''} ${content}`;

/** Every message of one conversation, and when the model saw it. */
export class Ledger {
  readonly entries: LedgerEntry[] = [];
  /** The turn of each main request. */
  readonly requestTurns: number[] = [];
  readonly #countTokens: CountTokens;
  readonly #byMessage = new Map<MessageDraft, LedgerEntry>();
  readonly #byId = new Map<string, LedgerEntry>();
  readonly #byText = new Map<string, LedgerEntry[]>();
  #indexed = 0;

  constructor(countTokens: CountTokens) {
    this.#countTokens = countTokens;
  }

  /** Freezes the message: conversations share it, so no strategy may change it. */
  add(message: Message, { turn, origin, aside, edits, authorship }: EntryFacts): LedgerEntry {
    deepFreeze(message);
    const entry: LedgerEntry = {
      index: this.entries.length,
      message,
      turn,
      tokens: this.#countTokens(message),
      origin,
      aside,
      edits,
      covers: undefined,
      authorship,
      requestsBefore: this.requestTurns.length,
      copiesSent: 0,
      presence: [],
      folded: undefined,
    };
    this.entries.push(entry);
    this.#byMessage.set(message, entry);
    if (origin !== 'side' && !edits) this.#byId.set(message.id, entry);
    return entry;
  }

  find(message: MessageDraft): LedgerEntry | undefined {
    return this.#byMessage.get(message);
  }

  of(message: Message): LedgerEntry {
    return this.#byMessage.get(message) as LedgerEntry;
  }

  /** The unedited message with this id. */
  original(id: string): LedgerEntry | undefined {
    return this.#byId.get(id);
  }

  /** Oldest first. The index is built on demand, as most strategies return the objects that they were given. */
  withText(key: string): readonly LedgerEntry[] {
    for (; this.#indexed < this.entries.length; this.#indexed++) {
      const entry = this.entries[this.#indexed] as LedgerEntry;
      const each = textKey(entry.message);
      const twins = this.#byText.get(each);
      if (twins) twins.push(entry);
      else this.#byText.set(each, [entry]);
    }
    return this.#byText.get(key) ?? [];
  }

  /** Notes a main request by how it differs from the one before. */
  noteRequest(turn: number, came: readonly LedgerEntry[], went: readonly LedgerEntry[]): void {
    const request = this.requestTurns.push(turn) - 1;
    for (const entry of came) {
      entry.aside = false;
      if (entry.copiesSent++ === 0) entry.presence.push(request);
    }
    for (const entry of went) if (--entry.copiesSent === 0) entry.presence.push(request);
  }

  toEntries(): Entry[] {
    return this.entries.map(({ message, turn, tokens, origin, aside, edits, covers }) => ({
      message,
      turn,
      tokens,
      origin,
      aside: aside || undefined,
      edits: edits?.index,
      covers: covers?.map(({ index }) => index),
    }));
  }
}
