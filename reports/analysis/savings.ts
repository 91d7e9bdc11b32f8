import { type Conversation, FINDING_KINDS } from '../../harness/results/results.ts';
import { counted, whole } from '../text/figures.ts';
import type { Row } from './analysis.ts';
import type { Cell } from './cell.ts';
import { keyOf } from './grouping.ts';
import { usageOf } from './usage.ts';

type Savings = Pick<Row, 'tokensSaved' | 'tokensSavedPct' | 'savingsNote' | 'hollowSummaries'>;

function playOf({ scenario, repeat }: Conversation): string {
  return keyOf(scenario, repeat);
}

/** Net savings over the conversations that both the strategy and the control finished. */
export function savingsOf(cell: Cell, control: Cell | undefined): Savings {
  const hollowSummaries = cell.findings.filter(({ kind }) => FINDING_KINDS[kind] === 'hollow').length;
  if (cell.finished.length === 0) return { hollowSummaries };
  const controls = new Map(control?.finished.map((conversation) => [playOf(conversation), conversation]));
  const own = cell.finished.filter((conversation) => controls.has(playOf(conversation)));
  const theirs = own.map((conversation) => controls.get(playOf(conversation)) as Conversation);
  const unmeasured = [...cell.finished, ...theirs].find((each) => each.unmeasured !== undefined)?.unmeasured;
  if (unmeasured !== undefined) return { hollowSummaries, savingsNote: unmeasured };
  if (own.length === 0) {
    return { hollowSummaries, savingsNote: 'The control finished none of these conversations.' };
  }

  const notes: string[] = [];
  if (hollowSummaries > 0) {
    notes.push('A summary failed or was hollow, so this does not count as a saving.');
  }
  if (cell.findings.some(({ kind }) => kind === 'prompt-differs')) {
    notes.push("Its system prompt or tools differ from the control's, which is part of the difference.");
  }
  if (own.length < cell.all.length) {
    notes.push(
      `Covers the ${whole(own.length)} of ${counted(cell.all.length, 'conversation')} that both finished.`,
    );
  }
  const controlInput = usageOf(theirs).input;
  const tokensSaved = controlInput - usageOf(own).net;
  return {
    hollowSummaries,
    tokensSaved,
    tokensSavedPct: controlInput > 0 ? (100 * tokensSaved) / controlInput : undefined,
    savingsNote: notes.join(' ') || undefined,
  };
}
