import { foldedText, type Ledger, type LedgerEntry } from '../conversation/ledger.ts';
import type { Line } from '../conversation/line.ts';
import type { EvidenceRef, Expectation, Probe } from '../scenario/scenario.ts';
import { findWords, fold } from '../scoring/text-match.ts';

/** Finds one expected fact in a folded text, and gives the words that state it. */
export type Literal = (folded: string) => string | undefined;

/** One thing that a probe needs. */
export interface Piece {
  /** Any one of these is enough; oldest first. */
  readonly sources: readonly LedgerEntry[];
  /** Missing where the sources do not state the expected text, so that only their whole text counts. */
  readonly literal: Literal | undefined;
}

export function anyOf(spellings: readonly string[]): Literal {
  const needles = spellings.map(fold);
  return (folded) => needles.find((needle) => findWords(folded, needle) !== -1);
}

function literalsOf({ all = [], any, regex }: Expectation): Literal[] {
  const literals = [...all, ...(any ? [any] : [])].map((entry) => anyOf([entry].flat()));
  if (regex === undefined) return literals;
  const pattern = new RegExp(regex, 'iu');
  return [...literals, (folded) => pattern.exec(folded)?.[0] || undefined];
}

const holding = (entries: readonly LedgerEntry[], literal: Literal): LedgerEntry[] =>
  entries.filter((entry) => literal(foldedText(entry)) !== undefined);

const isReply = ({ message }: LedgerEntry): boolean => message.role === 'assistant';

function namedPieces(named: readonly LedgerEntry[], literals: readonly Literal[]): Piece[] {
  // A reply that repeats its own turn's fact carries it; it is the source only if nothing else is.
  const withoutEchoes = (entries: readonly LedgerEntry[]): readonly LedgerEntry[] =>
    entries.every(isReply) ? entries : entries.filter((entry) => !isReply(entry));
  const stated = literals
    .map((literal) => ({ sources: withoutEchoes(holding(named, literal)), literal }))
    .filter(({ sources }) => sources.length > 0);
  return stated.length > 0
    ? stated
    : withoutEchoes(named).map((entry) => ({ sources: [entry], literal: undefined }));
}

/** What a probe's answer rests on. Empty for one that has no evidence. */
export function findPieces(ledger: Ledger, { expect, evidence }: Probe, line: Line): Piece[] {
  const literals = literalsOf(expect);
  const scripted = (): LedgerEntry[] =>
    line.history.map((message) => ledger.of(message)).filter(({ origin }) => origin === 'script');
  const entriesOf = (ref: EvidenceRef): LedgerEntry[] =>
    'turn' in ref
      ? scripted().filter(({ turn }) => turn === ref.turn)
      : [ledger.original(ref.message)].filter((entry) => entry !== undefined);

  if (evidence) return evidence.flatMap((ref) => namedPieces(entriesOf(ref), literals));
  const earlier = literals.length > 0 ? scripted().filter((entry) => entry !== line.question) : [];
  return literals
    .map((literal) => ({ sources: holding(earlier, literal), literal }))
    .filter(({ sources }) => sources.length > 0);
}
