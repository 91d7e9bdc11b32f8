import type { Ledger, LedgerEntry } from '../conversation/ledger.ts';
import type { Message } from '../messages/message.ts';
import type { EvidenceState } from '../results/results.ts';
import { traceHolders } from './holders.ts';
import { anyOf, type Piece } from './pieces.ts';

const BEST_FIRST: readonly EvidenceState[] = ['verbatim', 'carried', 'unknown', 'lost'];

export interface Judged {
  readonly evidence: EvidenceState;
  readonly lostAtTurn: number | undefined;
}

/** The main request from which none of the holders was sent any more. */
function firstRequestWithout(holders: readonly LedgerEntry[], { sources }: Piece): number {
  let request = sources.at(-1)?.requestsBefore ?? 0;
  for (const { presence, copiesSent } of holders) {
    if (copiesSent > 0) return Number.POSITIVE_INFINITY;
    request = Math.max(request, presence.at(-1) ?? 0);
  }
  return request;
}

function judgePiece(
  ledger: Ledger,
  piece: Piece,
  seen: readonly Message[],
  { turn, outdated }: { turn: number; outdated?: readonly string[] },
): Judged {
  if (piece.sources.some(({ message }) => seen.includes(message)))
    return { evidence: 'verbatim', lostAtTurn: undefined };
  const holders = traceHolders(ledger, piece, outdated && anyOf(outdated));
  const held = new Set<EvidenceState | undefined>(seen.map((message) => holders.get(ledger.of(message))));
  const evidence = BEST_FIRST.find((state) => held.has(state)) ?? 'lost';
  // A summary may paraphrase a rule, but the turn at which the rule's own words left is known.
  const reworded = evidence === 'unknown' && !piece.literal;
  if (evidence !== 'lost' && !reworded) return { evidence, lostAtTurn: undefined };
  const gone = [...holders.keys()].filter((holder) => !reworded || holders.get(holder) !== 'unknown');
  return { evidence, lostAtTurn: ledger.requestTurns[firstRequestWithout(gone, piece)] ?? turn };
}

/** All pieces are needed, so a probe is as well off as its worst one. */
export function judgeEvidence(
  ledger: Ledger,
  pieces: readonly Piece[],
  seen: readonly Message[],
  probe: { turn: number; outdated?: readonly string[] },
): Judged {
  const judged = pieces.map((piece) => judgePiece(ledger, piece, seen, probe));
  const worst = BEST_FIRST.findLast((state) => judged.some(({ evidence }) => evidence === state));
  const lost = judged.flatMap(({ evidence, lostAtTurn }) => (evidence === worst ? (lostAtTurn ?? []) : []));
  return { evidence: worst as EvidenceState, lostAtTurn: lost.length > 0 ? Math.min(...lost) : undefined };
}
