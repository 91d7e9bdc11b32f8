import type { Cell } from '../conversation/cell.ts';
import type { Authorship, LedgerEntry } from '../conversation/ledger.ts';
import type { Line } from '../conversation/line.ts';
import type { SideCall } from '../conversation/side-call.ts';
import { wasShown } from '../evidence/was-shown.ts';
import type { FindingKind } from '../results/results.ts';

/** One pass of a strategy. */
export interface Pass {
  readonly calls: readonly SideCall[];
  /** The messages that it took out. */
  readonly left: readonly LedgerEntry[];
  /** Missing if no call gave any text. */
  readonly authorship: Authorship | undefined;
  readonly inputTokens: number;
  readonly tokens: number;
}

function hollowness({ answer, text, model }: SideCall): [FindingKind, string] | undefined {
  if (answer.failure) return ['summary-failed', `${model.name} failed: ${answer.failure.message}`];
  if (text.trim() === '') return ['summary-empty', `${model.name} returned no text`];
  if (answer.reply?.stop === 'cut-off') return ['summary-cut-off', `${model.name} stopped at its output cap`];
  return undefined;
}

/** Checks a pass in which a strategy called a model, whatever the strategy. */
export function checkSummaries(
  { findings, ledger }: Cell,
  line: Line,
  { calls, left, authorship, inputTokens, tokens }: Pass,
): void {
  const { turn } = line;
  for (const call of calls) {
    const hollow = hollowness(call);
    if (hollow) findings.add(hollow[0], turn, hollow[1], call.key);
  }
  if (calls.length === 0) return;

  if (!authorship) {
    // A strategy that falls back on the history drops only its own messages, and the request grows.
    const dropped = left.filter(({ origin }) => origin !== 'strategy' || tokens < inputTokens);
    const lost = dropped.filter(({ message }) => message.role !== 'tool' && !message.toolCalls).length;
    const detail = `${lost} messages were dropped although the summariser gave nothing in their place`;
    if (lost > 0) findings.add('history-discarded', turn, detail, turn);
    return;
  }
  const task = line.history.find(({ role }) => role === 'user');
  line.taskShown ||= task !== undefined && wasShown(ledger.of(task), authorship.shown ?? '');
  if (!line.taskShown && left.some(({ message }) => message === task)) {
    findings.add(
      'summary-missed-task',
      turn,
      'the first user message was dropped without being shown to the summariser',
    );
  }
  // A placeholder has the maximum size, which says nothing of a real summary's.
  if (!authorship.opaque && tokens >= inputTokens) {
    findings.add(
      'no-progress',
      turn,
      `a model was called, and the messages went from ${inputTokens} to ${tokens} tokens`,
    );
  }
}
