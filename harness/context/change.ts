import { type Message, textOf } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import { isMade, type Ledger, type LedgerEntry } from './ledger.ts';
import { quotes, squeezedText } from './quoting.ts';
import { type Thread, weightOf } from './thread.ts';

/** A request beside the input that it was made from. Working it out costs time only from the first difference on. */
export interface Change {
  readonly input: readonly Message[];
  readonly messages: readonly Message[];
  /** Both lists from their first difference on. */
  readonly before: readonly LedgerEntry[];
  readonly after: readonly LedgerEntry[];
  /** Our counts, without the tools'. */
  readonly inputTokens: number;
  readonly tokens: number;
  /** The request's tokens as we expect the provider to count them. */
  readonly weight: number;
}

/** How much larger `after` is than `before`, by some measure of an entry. */
function growthOf({ before, after }: Change, size: (entry: LedgerEntry) => number): number {
  const total = (entries: readonly LedgerEntry[]): number =>
    entries.reduce((sum, entry) => sum + size(entry), 0);
  return total(after) - total(before);
}

/** The entries of the messages from `from` on, with their sums. */
function tailOf(
  ledger: Ledger,
  messages: readonly Message[],
  from: number,
): { entries: LedgerEntry[]; tokens: number; weight: number } {
  const entries = new Array<LedgerEntry>(messages.length - from);
  let tokens = 0;
  let weight = 0;
  for (let at = from; at < messages.length; at++) {
    const entry = ledger.of(messages[at] as Message);
    entries[at - from] = entry;
    tokens += entry.tokens;
    weight += entry.weight;
  }
  return { entries, tokens, weight };
}

/** `messages` must all be in the ledger. */
export function changeOf(thread: Thread, input: readonly Message[], messages: readonly Message[]): Change {
  const { ledger, countTokens } = thread.shared;
  const shared = sharedPrefix(input, messages);
  const before = tailOf(ledger, input, shared);
  const after = tailOf(ledger, messages, shared);
  const inputTokens = (thread.last?.tokens ?? 0) + countTokens(thread.fresh);
  return {
    input,
    messages,
    before: before.entries,
    after: after.entries,
    inputTokens,
    tokens: inputTokens + (after.tokens - before.tokens),
    weight: (thread.last?.weight ?? 0) + weightOf(thread, thread.fresh) + (after.weight - before.weight),
  };
}

const readsSame = (a: Message, b: Message): boolean =>
  a === b ||
  (a.role === b.role &&
    textOf(a) === textOf(b) &&
    a.native?.reasoning === b.native?.reasoning &&
    a.imageTokens === b.imageTokens);

/** Whether the model would read anything other than the input. */
export const differs = ({ before, after }: Change): boolean =>
  before.length !== after.length ||
  before.some(({ message }, at) => !readsSame(message, (after[at] as LedgerEntry).message));

/**
 * The messages that an entry stands for: those that it wraps or merges, or else itself. Text that a strategy only
 * added, such as a reminder, stands for none.
 */
function contentsOf({ shared: { ledger }, history }: Thread, entry: LedgerEntry): readonly LedgerEntry[] {
  const original = ledger.originalOf(entry);
  if (entry.authorship || (original && !quotes(entry.message, original.message))) return [entry];
  // An agent's own system prompt is no part of the history.
  if (!isMade(entry) && (entry.turn > 0 || entry.message === history[0])) return [entry];
  return history
    .filter((message) => squeezedText(message) !== '' && quotes(entry.message, message))
    .map((message) => ledger.of(message));
}

/** The messages whose text or reasoning the input held and the request does not, in whatever wrapping. */
export function* lostEntries(thread: Thread, { before, after, messages }: Change): Generator<LedgerEntry> {
  const stayed = new Set(after);
  const made = after.filter(isMade);
  const isHeld = ({ message }: LedgerEntry): boolean =>
    made.some(
      (each) =>
        quotes(each.message, message) &&
        (!message.native?.reasoning || each.message.native?.reasoning === message.native.reasoning),
    );
  for (const entry of before) {
    if (stayed.has(entry)) continue;
    for (const content of contentsOf(thread, entry)) {
      if (!isHeld(content) && (content === entry || !messages.includes(content.message))) yield content;
    }
  }
}

const imagesOf = ({ message }: LedgerEntry): number => message.imageTokens ?? 0;
const lengthOf = ({ message }: LedgerEntry): number =>
  message.role === 'system' ? 0 : message.content.length;
const isSystem = ({ message }: LedgerEntry): boolean => message.role === 'system';

/**
 * Whether the strategy acted on this request. Any change counts but for what frameworks do to every request:
 * wrapping or merging messages with all their text left in, and writing their own system prompt anew.
 */
export function fires(thread: Thread, change: Change): boolean {
  const { before, after } = change;
  if (!differs(change)) return false;
  if (!before.some(isMade) && !after.some(isMade)) return true;
  if ([lengthOf, imagesOf].some((size) => growthOf(change, size) < 0)) return true;
  if (!lostEntries(thread, change).next().done) return true;

  const [given, stayed] = [new Set(before), new Set(after)];
  const gone = before.filter((entry) => !stayed.has(entry));
  const isCopied = ({ message }: LedgerEntry): boolean =>
    after.some((each) => isMade(each) && !each.authorship && quotes(each.message, message));
  return after.some((entry) => {
    if (given.has(entry) || !isMade(entry)) return false;
    // Text from a model call counts only if it replaces a message. A subagent's added answer is no summary.
    if (entry.authorship) return gone.some((each) => !isMade(each) && !isCopied(each));
    return !(isSystem(entry) && gone.some(isSystem)) && contentsOf(thread, entry).length === 0;
  });
}
