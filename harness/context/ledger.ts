import * as z from 'zod';
import { ConversationError } from '../errors/errors.ts';
import type { Message, MessageDraft } from '../messages/message.ts';
import type { Entry } from '../results/results.ts';
import type { CountTokens } from '../tokens/counter.ts';

/** The model calls that a strategy or server wrote a message from. */
export interface Authorship {
  readonly key: string;
  /** What those calls were shown; missing for a server, which saw all that the message covers. */
  readonly prompts?: readonly MessageDraft[];
  /** What they answered, folded. */
  readonly written: readonly string[];
  /** The text is encrypted or a placeholder. */
  readonly opaque: boolean;
}

/** A message with where it came from. It is plain data, and names other entries by their index. */
export interface LedgerEntry extends Omit<Entry, 'aside' | 'covers'> {
  readonly index: number;
  /** The part of `tokens` that is reasoning. */
  readonly reasoningTokens: number;
  /** Our estimate of the tokens that it adds to the bill. */
  readonly weight: number;
  /** Cleared if the conversation itself goes on to send what a fork made first. */
  aside: boolean;
  covers: readonly number[] | undefined;
  readonly authorship: Authorship | undefined;
}

export interface EntryFacts {
  readonly turn: number;
  readonly origin: Entry['origin'];
  readonly aside: boolean;
  readonly edits?: LedgerEntry;
  readonly authorship?: Authorship;
}

/** What is known of a message that a strategy returned. */
export interface DraftFacts extends Omit<EntryFacts, 'edits'> {
  /** What the strategy was given at the same place: the likeliest original of a copy. */
  readonly given?: Message;
  /** What the strategy's model calls answered for this request. */
  readonly answers?: readonly string[];
  /** It was read from a real request, so it has just the images that it states, and not its original's. */
  readonly isSent?: boolean;
}

const draftSchema = z.object({
  id: z.string().optional(),
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  toolCalls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })).optional(),
  toolCallId: z.string().optional(),
  toolName: z.string().optional(),
  isError: z.boolean().optional(),
  native: z.looseObject({ provider: z.string(), items: z.array(z.unknown()) }).optional(),
  imageTokens: z.number().optional(),
  meta: z.record(z.string(), z.unknown()).optional(),
});

/** A checked copy of a message that a strategy made, which shares nothing with the strategy's own object. */
export function readDraft(value: unknown, place: number): MessageDraft {
  const parsed = draftSchema.safeParse(value, { jitless: true });
  if (parsed.success) {
    // The text may be a whole transcript, and needs no copying.
    const { data } = parsed;
    return Object.assign(JSON.parse(JSON.stringify({ ...data, content: '' })), { content: data.content });
  }
  const { path, message } = parsed.error.issues[0] as z.core.$ZodIssue;
  throw new ConversationError(
    'strategy',
    `message ${place + 1} from the strategy is not valid (${[...path, message].join(': ')}). A message is { role, content }, with text as its content.`,
  );
}

function deepFreeze(value: unknown): void {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return;
  Object.freeze(value);
  for (const inner of Object.values(value)) deepFreeze(inner);
}

/** Equal for messages that a model cannot tell apart by their text and calls. */
export const textKey = ({ role, content, toolCalls, toolCallId, isError }: MessageDraft): string =>
  `${role} ${toolCallId ?? ''} ${isError ?? false} ${toolCalls?.length ? JSON.stringify(toolCalls) : ''} ${content}`;

export const sameText = (a: MessageDraft, b: MessageDraft): boolean =>
  a.content === b.content && textKey({ ...a, content: '' }) === textKey({ ...b, content: '' });

export const sameJson = (a: unknown, b: unknown): boolean =>
  a === b || JSON.stringify(a) === JSON.stringify(b);

export const isMade = ({ origin }: LedgerEntry): boolean => origin === 'strategy';

/** An edited message keeps its images, but a tool result keeps only those whose `[image]` note it keeps. */
function imageTokensAfterEdit(
  { role, content, imageTokens }: Message,
  edited: MessageDraft,
): number | undefined {
  const notesIn = (text: string): number => text.split('[image]').length - 1;
  if (!imageTokens || role !== 'tool' || notesIn(edited.content) >= notesIn(content)) return imageTokens;
  return Math.round((imageTokens * notesIn(edited.content)) / notesIn(content)) || undefined;
}

/** Whether a draft with the same text as `entry` is that message, and not a new one. */
function isCopyOf(
  draft: MessageDraft,
  entry: LedgerEntry,
  { origin, authorship, answers, isSent }: DraftFacts,
): boolean {
  const { message } = entry;
  if (origin === 'side') return true;
  // Two summaries may read the same, as placeholders do, and still stand for different messages.
  const rewritten =
    isMade(entry) &&
    entry.authorship?.key !== authorship?.key &&
    answers?.some((answer) => draft.content.includes(answer));
  return (
    !rewritten &&
    entry.origin !== 'side' &&
    (draft.id === undefined || draft.id === message.id) &&
    ((draft.imageTokens === undefined && !isSent) || draft.imageTokens === message.imageTokens) &&
    sameJson(draft.native, message.native) &&
    sameJson(draft.meta, message.meta)
  );
}

type Weigh = (message: Message, tokens: number, reasoningTokens: number) => number;

/** Every message of one conversation. It decides which message a strategy's copy or edit stands for. */
export class Ledger {
  readonly entries: LedgerEntry[] = [];
  readonly #countTokens: CountTokens;
  readonly #weigh: Weigh;
  readonly #byMessage = new Map<MessageDraft, LedgerEntry>();
  readonly #byId = new Map<string, LedgerEntry>();
  readonly #byText = new Map<string, LedgerEntry[]>();
  readonly #contents = new Map<string, number>();
  #indexed = 0;
  #named = 0;
  /** The entry that was found last. Undefined once a message has two entries, of which only the map knows the newer. */
  #found: number | undefined = 0;

  constructor(countTokens: CountTokens, weigh: Weigh) {
    this.#weigh = weigh;
    this.#countTokens = countTokens;
  }

  /** Freezes the message: conversations share it, so no strategy may change it. */
  add(message: Message, { turn, origin, aside, edits, authorship }: EntryFacts): LedgerEntry {
    deepFreeze(message);
    const tokens = this.#countTokens(message);
    const reasoning = message.native?.reasoning;
    const reasoningTokens = reasoning ? this.#countTokens(reasoning) : 0;
    const entry: LedgerEntry = {
      index: this.entries.length,
      message,
      turn,
      tokens,
      reasoningTokens,
      weight: this.#weigh(message, tokens, reasoningTokens),
      origin,
      aside,
      edits: edits?.index,
      covers: undefined,
      authorship,
    };
    this.entries.push(entry);
    this.#byMessage.set(message, entry);
    if (this.#byMessage.size < this.entries.length) this.#found = undefined;
    return entry;
  }

  /** A request mostly holds its messages in the ledger's order, and a neighbour is quicker to try than the map. */
  find(message: MessageDraft): LedgerEntry | undefined {
    const { entries } = this;
    const found = this.#found;
    if (found === undefined) return this.#byMessage.get(message);
    let entry = found + 1 < entries.length ? entries[found + 1] : undefined;
    if (entry?.message !== message) entry = found > 0 ? entries[found - 1] : undefined;
    if (entry?.message !== message) entry = this.#byMessage.get(message);
    if (entry) this.#found = entry.index;
    return entry;
  }

  of(message: Message): LedgerEntry {
    return this.find(message) as LedgerEntry;
  }

  /** The entry of which this one is an edited copy. */
  originalOf({ edits }: LedgerEntry): LedgerEntry | undefined {
    return edits === undefined ? undefined : this.entries[edits];
  }

  /** The entry for a message that a strategy returned: the one that it is or copies, or else a new one. */
  identify(value: MessageDraft, place: number, facts: DraftFacts): LedgerEntry {
    const known = this.find(value);
    if (known) return known;

    const draft = readDraft(value, place);
    const { given, turn, origin, aside, authorship } = facts;
    if (given && sameText(given, draft) && isCopyOf(draft, this.of(given), facts)) return this.of(given);
    const twins = this.#withText(draft);
    const copied = twins.findLast((entry) => (aside || !entry.aside) && isCopyOf(draft, entry, facts));
    if (copied) return copied;

    const twin = twins.findLast((entry) => entry.origin !== 'side' && !isMade(entry));
    const named = draft.id === undefined ? twin : this.#withId(draft.id);
    // A strategy may give each of its summaries the same id.
    const edits = origin === 'side' || (named && isMade(named) && authorship) ? undefined : named;
    const unchanged = edits !== undefined && sameText(edits.message, draft);
    const message: Message = {
      ...draft,
      id: draft.id ?? edits?.message.id ?? this.#newId(),
      toolName: draft.toolName ?? edits?.message.toolName,
      imageTokens: edits && !facts.isSent ? imageTokensAfterEdit(edits.message, draft) : draft.imageTokens,
      // The provider's own form would send the old text, so an edit ends it.
      native: unchanged || !edits ? draft.native : undefined,
    };
    const written = unchanged || draft.meta?.cleared || draft.meta?.filler ? undefined : authorship;
    return this.add(message, { turn, origin, aside, edits, authorship: written });
  }

  /** Enters the copies that one of our own edits made of `originals`, place for place. */
  addCopies(
    originals: readonly Message[],
    edited: readonly Message[],
    facts: Omit<EntryFacts, 'edits'>,
  ): void {
    for (let at = 0; at < edited.length; at++) {
      const [original, copy] = [originals[at] as Message, edited[at] as Message];
      if (copy !== original && !this.find(copy)) this.add(copy, { ...facts, edits: this.of(original) });
    }
  }

  /** A thread that was resumed holds messages that another ledger named. */
  #newId(): string {
    let number = this.entries.length;
    while (this.#withId(`made.${number}`)) number++;
    return `made.${number}`;
  }

  /** The newest original with this id. */
  #withId(id: string): LedgerEntry | undefined {
    for (; this.#named < this.entries.length; this.#named++) {
      const entry = this.entries[this.#named] as LedgerEntry;
      if (entry.origin !== 'side' && entry.edits === undefined) this.#byId.set(entry.message.id, entry);
    }
    return this.#byId.get(id);
  }

  /** Oldest first. The index is built on demand, as most strategies return the objects that they were given. */
  #withText(draft: MessageDraft): readonly LedgerEntry[] {
    for (; this.#indexed < this.entries.length; this.#indexed++) {
      const entry = this.entries[this.#indexed] as LedgerEntry;
      const each = this.#keyOf(entry.message);
      const twins = this.#byText.get(each);
      if (twins) twins.push(entry);
      else this.#byText.set(each, [entry]);
    }
    return this.#byText.get(this.#keyOf(draft)) ?? [];
  }

  /** Like `textKey`, with a number in place of the content, so that long texts are not copied. */
  #keyOf({ role, content, toolCalls, toolCallId, isError }: MessageDraft): string {
    const number = this.#contents.get(content) ?? this.#contents.size;
    this.#contents.set(content, number);
    return textKey({ role, content: String(number), toolCalls, toolCallId, isError });
  }
}
