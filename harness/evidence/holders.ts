import { foldedText, type Ledger, type LedgerEntry } from '../conversation/ledger.ts';
import type { EvidenceState } from '../results/results.ts';
import { findWords } from '../scoring/text-match.ts';
import type { Literal, Piece } from './pieces.ts';
import { passageOf, wasShown } from './was-shown.ts';

export type Held = Exclude<EvidenceState, 'lost'>;
type Holders = Map<LedgerEntry, Held>;

/** The characters by which a shortened copy is known from a placeholder. */
const OPENING = 20;

interface Search extends Piece {
  readonly holders: Holders;
  /** Passages that state the expected text without owing it to the evidence. */
  readonly chance: Set<string>;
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

/** Whether an earlier summary or note went into this one, through its writer's prompt or the strategy's code. */
function continues(entry: LedgerEntry, earlier: LedgerEntry, search: Search): boolean {
  if (earlier.origin !== 'strategy') return false;
  const text = foldedText(entry);
  if (text.includes(foldedText(earlier)) || (states(earlier, search) && states(entry, search))) return true;
  // A strategy may pass on the model's words without the label that it had put around them.
  const { shown = '', written = [] } = entry.authorship ?? {};
  const added = written.reduce((rest, answer) => rest.replace(answer, ' '), text);
  return (
    earlier.authorship?.written.some((answer) => shown.includes(answer) || added.includes(answer)) ?? false
  );
}

/** A message that a model wrote for the strategy or the server. */
function inSummary(entry: LedgerEntry, search: Search): Held | undefined {
  const { shown, opaque } = entry.authorship ?? {};
  const covered = (entry.covers ?? []).filter((each) => search.holders.has(each));
  const continued = covered.filter((holder) => continues(entry, holder, search));
  const saw = (holder: LedgerEntry): boolean =>
    shown !== undefined && wasShown(holder, shown, search.literal?.(foldedText(holder)));
  const informed =
    continued.length > 0 ||
    covered.some((holder) => shown === undefined || saw(holder)) ||
    search.sources.some(saw);
  if (!informed) return undefined;
  if (states(entry, search)) return carriedIn(entry, search);
  const hidden = opaque || continued.some((holder) => holder.authorship?.opaque);
  return hidden || !search.literal ? 'unknown' : undefined;
}

/** Whether the expected text stands anywhere but in a quotation of a chance match. */
function statesInEarnest(entry: LedgerEntry, search: Search): boolean {
  if (!states(entry, search) || (entry.edits && states(entry.edits, search))) return false;
  let text = foldedText(entry);
  for (const quotation of search.chance) text = text.replaceAll(quotation, ' ');
  return search.literal?.(text) !== undefined;
}

/** What the strategy's own code put together, with the whole history in view. */
function inNote(entry: LedgerEntry, search: Search): Held | undefined {
  if (statesInEarnest(entry, search)) return carriedIn(entry, search);
  const text = foldedText(entry);
  for (const [holder, held] of entry.authorship ? [] : search.holders) {
    if (held === 'unknown' && holder.authorship && text.includes(foldedText(holder))) return held;
  }
  return undefined;
}

function inStrategyMessage(entry: LedgerEntry, search: Search): Held | undefined {
  const written = entry.authorship?.written ?? [];
  const byModel = written.some((answer) => search.literal?.(answer) !== undefined);
  const asCopy = entry.edits && inCopy(entry, entry.edits, search);
  if ((asCopy && !byModel) || entry.message.meta?.cleared) return asCopy;
  const summarised = entry.authorship && inSummary(entry, search);
  const held = summarised ?? (byModel ? asCopy : inNote(entry, search));
  const quotes = (text: string): boolean =>
    search.sources.some((source) => findWords(text, foldedText(source)) !== -1);
  return quotes(foldedText(entry)) && (held || !written.some(quotes)) ? 'verbatim' : held;
}

function noteChance(entry: LedgerEntry, { literal, chance }: Search): void {
  const fact = literal?.(foldedText(entry));
  if (fact !== undefined) chance.add(foldedText(entry)).add(passageOf(entry, fact));
}

/** Every message that holds a piece of evidence, traced forward from its sources. */
export function traceHolders(
  ledger: Ledger,
  piece: Piece,
  outdated: Literal | undefined,
): ReadonlyMap<LedgerEntry, Held> {
  const holders: Holders = new Map(piece.sources.map((source) => [source, 'verbatim']));
  const search = { ...piece, holders, outdated, chance: new Set<string>() };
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
    else if (entry.origin !== 'strategy' || entry.authorship) noteChance(entry, search);
  }
  return holders;
}
