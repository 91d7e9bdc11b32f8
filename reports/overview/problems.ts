import { type Conversation, type ConversationOutcome, FINDING_KINDS } from '../../harness/results/results.ts';
import type { Check } from '../analysis/analysis.ts';
import { keyOf } from '../analysis/key-of.ts';
import type { AnyConversation, AnyResults } from '../analysis/totals.ts';
import { counted, whole } from '../text/figures.ts';
import { clip, listed, quoted } from '../text/plain.ts';

type Failure = Extract<ConversationOutcome, { kind: 'error' }>;

const DETAIL_LIMIT = 240;
const ERROR_LIMIT = 4000;
const SEVERITIES = ['invalid', 'hollow', 'warning'];

export function describeError(
  { scenario, model, strategy, repeat }: AnyConversation,
  failure: Failure,
): string {
  const place = `scenario ${quoted(scenario)}, model ${quoted(model)}, strategy ${quoted(strategy)}`;
  return `${place}${repeat > 1 ? `, repeat ${repeat}` : ''}, turn ${failure.turn}:\n${clip(failure.message, ERROR_LIMIT)}`;
}

export interface ErrorRoot {
  readonly count: number;
  /** The first conversation that it ended. */
  readonly conversation: AnyConversation;
  readonly failure: Extract<Conversation['outcome'], { kind: 'error' }>;
}

/** Errors with the same root, the commonest first. */
export function errorRoots(conversations: readonly AnyConversation[]): ErrorRoot[] {
  const errors = conversations.flatMap((conversation) =>
    conversation.outcome.kind === 'error' ? { conversation, failure: conversation.outcome } : [],
  );
  const groups = Map.groupBy(errors, ({ failure }) => keyOf(failure.cause, failure.group ?? failure.message));
  return [...groups.values()]
    .map((group) => ({ ...(group[0] as (typeof errors)[number]), count: group.length }))
    .sort((a, b) => b.count - a.count);
}

/** For each root of errors, the commonest first: how many conversations it ended, and one of them in full. */
export function errorGroups({ conversations }: AnyResults): string[] {
  return errorRoots(conversations).map(({ count, conversation, failure }) => {
    const scope = count > 1 ? `${counted(count, 'conversation')}, such as ` : '';
    return `${failure.cause} in ${scope}${describeError(conversation, failure)}`;
  });
}

/** A line for each kind of finding, the gravest first, with one example. A strategy that never fired is no fault. */
export function findingGroups({ conversations }: AnyResults, which: 'all' | 'faults' = 'all'): string[] {
  const findings = conversations.flatMap((conversation) =>
    conversation.findings.map((finding) => ({ conversation, finding })),
  );
  return [...Map.groupBy(findings, ({ finding }) => finding.kind)]
    .filter(([kind]) => which === 'all' || kind !== 'never-fired')
    .sort(([a], [b]) => SEVERITIES.indexOf(FINDING_KINDS[a]) - SEVERITIES.indexOf(FINDING_KINDS[b]))
    .map(([kind, group]) => {
      const { conversation, finding } = group[0] as (typeof findings)[number];
      const strategies = listed([...new Set(group.map((each) => each.conversation.strategy))]);
      const place = `${quoted(conversation.scenario)}${finding.turn === undefined ? '' : ` turn ${finding.turn}`}`;
      const scope = group.length > 1 ? `${whole(group.length)} times, first in` : 'in';
      return `${kind} (${strategies}) ${scope} ${place}: ${clip(finding.detail, DETAIL_LIMIT)}`;
    });
}

/** The failed checks, then those that passed with more to say than their one-line verdict. */
export function worthShowing(checks: readonly Check[]): Check[] {
  return [
    ...checks.filter(({ passed }) => !passed),
    ...checks.filter(({ passed, details }) => passed && details.length > 1),
  ];
}
