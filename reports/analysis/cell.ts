import type { Finding } from '../../harness/results/results.ts';
import { type Measure, type Scores, type Slots, scoresOf } from './scores.ts';
import type { AnyConversation } from './totals.ts';

/** The conversations of one model with one strategy. */
export interface Cell {
  readonly model: string;
  readonly strategy: string;
  readonly all: readonly AnyConversation[];
  readonly finished: readonly AnyConversation[];
  /** A fault seen before an error is still a fault, so these come from all of them. */
  readonly findings: readonly Finding[];
  readonly slots: Slots;
  readonly scores: Readonly<Record<Measure, Scores>>;
}

export function isFinished(conversation: AnyConversation): boolean {
  return conversation.outcome.kind === 'finished';
}

/** The summariser gave nothing, so the request was not the one that the strategy is meant to send. */
export function isFailedSummary({ kind }: Finding): boolean {
  return ['summary-failed', 'summary-empty', 'summary-refused'].includes(kind);
}

const MALFORMED = [
  'orphan-tool-result',
  'unanswered-tool-call',
  'reasoning-damaged',
  'ends-with-assistant',
  'bad-text',
];

/** Where a model was asked, the server had its say on a malformed request, and may have taken it. */
export function isRefusedRequest({ kind }: Finding, answered: boolean): boolean {
  return kind === 'request-rejected' || kind === 'over-window' || (!answered && MALFORMED.includes(kind));
}

/** `answered` is false for a dry run, which has no recall. */
export function cellOf(all: readonly AnyConversation[], slots: Slots, answered: boolean): Cell {
  const { model, strategy } = all[0] as AnyConversation;
  const finished = all.filter(isFinished);
  return {
    model,
    strategy,
    all,
    finished,
    findings: all.flatMap((conversation) => conversation.findings),
    slots,
    scores: {
      recall: scoresOf(answered ? finished : [], slots, 'recall'),
      retention: scoresOf(finished, slots, 'retention'),
    },
  };
}
