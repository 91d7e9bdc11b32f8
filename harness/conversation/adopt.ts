import type { Message, MessageDraft } from '../messages/message.ts';
import { type EntryFacts, type Ledger, type LedgerEntry, textKey } from './ledger.ts';
import { readDraft } from './read-draft.ts';

const sameJson = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

export interface Adoption extends Omit<EntryFacts, 'edits'> {
  /** What the strategy was given at the same place: the likeliest original of a copy. */
  readonly given?: Message;
  /** What the strategy's model calls answered in this pass. */
  readonly answers?: readonly string[];
}

function isCopyOf(
  draft: MessageDraft,
  entry: LedgerEntry,
  { origin, authorship, answers }: Adoption,
): boolean {
  const { message } = entry;
  if (origin === 'side') return true;
  // Two summaries may read the same, as placeholders do, and still stand for different messages.
  const rewritten =
    entry.origin === 'strategy' &&
    entry.authorship?.key !== authorship?.key &&
    answers?.some((answer) => draft.content.includes(answer));
  return (
    !rewritten &&
    entry.origin !== 'side' &&
    (draft.id === undefined || draft.id === message.id) &&
    sameJson(draft.native, message.native) &&
    sameJson(draft.meta, message.meta)
  );
}

/** The entry for a message that a strategy returned: the one that it is or copies, or else a new one. */
export function adopt(ledger: Ledger, value: MessageDraft, place: number, adoption: Adoption): LedgerEntry {
  const known = ledger.find(value);
  if (known) return known;

  const draft = readDraft(value, place);
  const key = textKey(draft);
  const { given, turn, origin, aside, authorship } = adoption;
  const twins = ledger.withText(key);
  if (given && textKey(given) === key && isCopyOf(draft, ledger.of(given), adoption)) return ledger.of(given);
  const copied = twins.findLast((entry) => (aside || !entry.aside) && isCopyOf(draft, entry, adoption));
  if (copied) return copied;

  const twin = twins.findLast((entry) => entry.origin !== 'side' && entry.origin !== 'strategy');
  const named = draft.id === undefined ? twin : ledger.original(draft.id);
  // A strategy may give each of its summaries the same id.
  const edits = origin === 'side' || (named?.origin === 'strategy' && authorship) ? undefined : named;
  const unchanged = edits !== undefined && textKey(edits.message) === key;
  const message: Message = {
    ...draft,
    id: draft.id ?? edits?.message.id ?? `made.${ledger.entries.length}`,
    toolName: draft.toolName ?? edits?.message.toolName,
    // The provider's own form would send the old text, so an edit ends it.
    native: unchanged || !edits ? draft.native : undefined,
  };
  const written = unchanged || draft.meta?.cleared ? undefined : authorship;
  return ledger.add(message, { turn, origin, aside, edits, authorship: written });
}
