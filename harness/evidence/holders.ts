import { foldedText, type Ledger, type LedgerEntry } from '../conversation/ledger.ts';
import type { EvidenceState } from '../results/results.ts';
import { findWords } from '../scoring/text-match.ts';
import type { Literal, Piece } from './pieces.ts';
import { wasShown } from './was-shown.ts';

export type Held = Exclude<EvidenceState, 'lost'>;
type Holders = Map<LedgerEntry, Held>;

/** The characters by which a shortened copy is known from a placeholder. */
const OPENING = 20;

interface Search extends Piece {
  readonly holders: Holders;
  /** Finds the value that the expected one replaced. */
  readonly outdated: Literal | undefined;
}

const wasSentIn = ({ presence }: LedgerEntry, request: number): boolean =>
  presence.findLastIndex((change) => change <= request) % 2 === 0;

/** Where the old value stands beside the new one, the text alone does not say which holds. */
const carriedIn = (entry: LedgerEntry, { outdated }: Search): Held =>
  outdated?.(foldedText(entry)) === undefined ? 'carried' : 'unknown';

const states = (entry: LedgerEntry, { literal }: Search): boolean =>
  literal?.(foldedText(entry)) !== undefined;

function inReply(entry: LedgerEntry, search: Search): Held | undefined {
  if (!states(entry, search)) return undefined;
  let seen: Held | undefined;
  for (const [holder, held] of search.holders) {
    if (!wasSentIn(holder, entry.requestsBefore - 1)) continue;
    if (held !== 'unknown') return carriedIn(entry, search);
    seen = held;
  }
  return seen;
}

function inCopy(entry: LedgerEntry, original: LedgerEntry, search: Search): Held | undefined {
  const held = search.holders.get(original);
  if (!held) return undefined;
  const [text, whole] = [foldedText(entry), foldedText(original)];
  if (text.includes(whole)) return held;
  if (states(original, search)) return states(entry, search) ? held : undefined;
  return !entry.message.meta?.cleared && text.includes(whole.slice(0, OPENING)) ? 'unknown' : undefined;
}

/** A message that a model wrote for the strategy or the server. */
function inSummary(entry: LedgerEntry, search: Search): Held | undefined {
  const { shown, opaque } = entry.authorship ?? {};
  const text = foldedText(entry);
  const covered = (entry.covers ?? []).filter((each) => search.holders.has(each));
  const saw = (holder: LedgerEntry): boolean =>
    shown !== undefined && wasShown(holder, shown, search.literal?.(foldedText(holder)));
  const rolledInto = (holder: LedgerEntry): boolean =>
    holder.origin === 'strategy' && text.includes(foldedText(holder));
  const informed =
    covered.some((holder) => shown === undefined || rolledInto(holder) || saw(holder)) ||
    search.sources.some(saw);
  if (!informed) return undefined;
  if (states(entry, search)) return carriedIn(entry, search);
  const hidden = opaque || covered.some((holder) => holder.authorship?.opaque && rolledInto(holder));
  return hidden || !search.literal ? 'unknown' : undefined;
}

/** A message that the strategy's own code put together, with the whole history in view. */
function inNote(entry: LedgerEntry, search: Search): Held | undefined {
  const chance = entry.edits !== undefined && states(entry.edits, search);
  if (states(entry, search) && !chance) return carriedIn(entry, search);
  const text = foldedText(entry);
  for (const [holder, held] of search.holders) {
    if (held === 'unknown' && holder.authorship && text.includes(foldedText(holder))) return held;
  }
  return undefined;
}

function inStrategyMessage(entry: LedgerEntry, search: Search): Held | undefined {
  const asCopy = entry.edits && inCopy(entry, entry.edits, search);
  if (asCopy || entry.message.meta?.cleared) return asCopy;
  const held = entry.authorship ? inSummary(entry, search) : inNote(entry, search);
  const text = foldedText(entry);
  const quoted = search.sources.some((source) => findWords(text, foldedText(source)) !== -1);
  return quoted && (held || !entry.authorship) ? 'verbatim' : held;
}

/** Every message that holds a piece of evidence, traced forward from its sources. */
export function traceHolders(
  ledger: Ledger,
  piece: Piece,
  outdated: Literal | undefined,
): ReadonlyMap<LedgerEntry, Held> {
  const holders: Holders = new Map(piece.sources.map((source) => [source, 'verbatim']));
  const search = { ...piece, holders, outdated };
  const first = piece.sources[0] as LedgerEntry;
  for (const entry of ledger.entries) {
    if (entry.origin === 'side' || entry.origin === 'placeholder' || holders.has(entry)) continue;
    const { role, content } = entry.message;
    let held: Held | undefined;
    if (entry.origin === 'strategy')
      held = entry.index > first.index ? inStrategyMessage(entry, search) : undefined;
    else if (entry.aside) continue;
    else if (content !== '' && content === first.message.content && role === first.message.role)
      held = 'verbatim';
    else if (role === 'assistant' && entry.index > first.index) held = inReply(entry, search);
    if (held) holders.set(entry, held);
  }
  return holders;
}
