import { FINDING_KINDS } from '../../harness/results/results.ts';
import { type PairedCost, savingInterval, savingOf } from '../../harness/statistics/ratio.ts';
import { counted, whole } from '../text/figures.ts';
import type { Row } from './analysis.ts';
import type { Cell } from './cell.ts';
import { keyOf } from './key-of.ts';
import { type AnyConversation, usageOf } from './totals.ts';

type Savings = Partial<Row> & Pick<Row, 'hollowSummaries'>;

function playOf({ scenario, repeat }: AnyConversation): string {
  return keyOf(scenario, repeat);
}

export function refetchCostOf(conversations: readonly AnyConversation[]): number {
  let usd = 0;
  for (const { probes } of conversations) for (const probe of probes) usd += probe.refetchCostUsd ?? 0;
  return usd;
}

/** The ways to weigh a conversation. An unknown price is NaN. */
const EXPENSES = {
  bill: (played) => usageOf([played]).costUsd ?? Number.NaN,
  cost: (played) => (usageOf([played]).costUsd ?? Number.NaN) + refetchCostOf([played]),
  tokens: (played) => usageOf([played]).net,
} satisfies Record<string, (played: AnyConversation) => number>;

/** Each conversation that both finished, with the control's. */
function pairsOf(cell: Cell, control: Cell | undefined): [AnyConversation, AnyConversation][] {
  const controls = new Map(control?.finished.map((conversation) => [playOf(conversation), conversation]));
  return cell.finished.flatMap((own) => {
    const theirs = controls.get(playOf(own));
    return theirs ? [[own, theirs]] : [];
  });
}

/** For each group, what the strategy and the control spent on the conversations that both finished. */
export function pairedCosts(cell: Cell, control: Cell, expense: keyof typeof EXPENSES): PairedCost[] {
  const groups = cell.slots.ends.map(() => ({ cost: 0, controlCost: 0 }));
  for (const [own, theirs] of pairsOf(cell, control)) {
    const group = groups[cell.slots.groupOf.get(own.scenario) as number] as (typeof groups)[number];
    group.cost += EXPENSES[expense](own);
    group.controlCost += EXPENSES[expense](theirs);
  }
  return groups;
}

function costSavings(cell: Cell, control: Cell): Partial<Row> {
  const bills = pairedCosts(cell, control, 'bill');
  const saved = savingOf(bills);
  if (saved === undefined || Number.isNaN(saved)) return {};
  const interval = cell === control ? undefined : savingInterval(bills);
  return {
    costSavedPct: 100 * saved,
    costSavedInterval: interval && { value: 100 * saved, low: 100 * interval.low, high: 100 * interval.high },
    netCostSavedPct: 100 * (savingOf(pairedCosts(cell, control, 'cost')) as number),
  };
}

/** Net savings over the conversations that both the strategy and the control finished. */
export function savingsOf(cell: Cell, control: Cell | undefined): Savings {
  const hollowSummaries = cell.findings.filter(({ kind }) => FINDING_KINDS[kind] === 'hollow').length;
  if (cell.finished.length === 0) return { hollowSummaries };
  const pairs = pairsOf(cell, control);
  const own = pairs.map(([conversation]) => conversation);
  const theirs = pairs.map(([, conversation]) => conversation);
  const unmeasured = [...cell.finished, ...theirs].find((each) => each.unmeasured !== undefined)?.unmeasured;
  if (unmeasured !== undefined) return { hollowSummaries, savingsNote: unmeasured };
  if (!control || own.length === 0) {
    return { hollowSummaries, savingsNote: 'The control finished none of these conversations.' };
  }

  const notes: string[] = [];
  if (hollowSummaries > 0) {
    notes.push('A summary was missing or faulty, so this does not count as a saving.');
  }
  if (cell.findings.some(({ kind }) => kind === 'prompt-differs')) {
    notes.push("Its system prompt or tools differ from the control's, which is part of the difference.");
  }
  if (own.length < cell.all.length) {
    notes.push(
      `Covers the ${whole(own.length)} of ${counted(cell.all.length, 'conversation')} that both finished.`,
    );
  }
  const [usage, { input: controlInput, userMessages }] = [usageOf(own), usageOf(theirs)];
  const tokensSaved = controlInput - usage.net;
  return {
    hollowSummaries,
    tokensSaved,
    tokensSavedPct: controlInput > 0 ? (100 * tokensSaved) / controlInput : undefined,
    ...costSavings(cell, control),
    // A summary may be sent as a user message, which must not count for more than all of them.
    userMessagesKept: userMessages > 0 ? Math.min(1, usage.userMessages / userMessages) : undefined,
    savingsNote: notes.join(' ') || undefined,
  };
}
