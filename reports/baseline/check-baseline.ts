import type { Conversation, Results } from '../../harness/results/results.ts';
import { DIFFERENCE, intervalOf, sampleOf } from '../../harness/statistics/clustered.ts';
import { ratioInterval } from '../../harness/statistics/ratio.ts';
import type { Check } from '../analysis/analysis.ts';
import { isFinished } from '../analysis/cell.ts';
import { groupBy, keyOf } from '../analysis/grouping.ts';
import { counted, percent } from '../text/figures.ts';
import { oneLine, quoted } from '../text/plain.ts';
import { type BaselineRow, readBaseline } from './baseline.ts';
import { type Changes, compareRow } from './compare-row.ts';
import { modeOf, rowKey } from './snapshot.ts';

interface Verdict {
  readonly passed: boolean;
  readonly details: readonly string[];
}

const NOTHING_TO_JUDGE: Verdict = { passed: true, details: [] };

/** The scenarios are the same on both sides, so only the model's luck varies, and each probe counts once. */
function judgeRecall({ recallMoves, newlyWrong }: Changes): Verdict {
  const sample = sampleOf(recallMoves.map((sum) => ({ sum, count: 1 })));
  if (!sample) return NOTHING_TO_JUDGE;
  const passed = intervalOf(sample, DIFFERENCE).high >= 0;
  const worse = recallMoves.filter((move) => move < 0).length;
  const summary =
    `With new recordings, recall fell on ${counted(worse, 'probe')} and rose on ${recallMoves.length - worse}, ` +
    `which ${passed ? 'does not show a drop beyond chance' : 'is a drop beyond chance'}.`;
  return { passed, details: [summary, ...newlyWrong] };
}

function judgeLatency({ latencyRatios }: Changes, tolerance: number): Verdict {
  if (latencyRatios.length === 0) return NOTHING_TO_JUDGE;
  const ratio = ratioInterval(latencyRatios);
  if (!ratio) return { passed: true, details: ['One timed turn is too few to compare latency.'] };
  const passed = ratio.low <= 1 + tolerance;
  const summary =
    `With new recordings, latency is ${percent(ratio.value)} of the baseline's (95% interval ${percent(ratio.low)} ` +
    `to ${percent(ratio.high)})${passed ? '' : `; the tolerance is ${percent(tolerance)}`}.`;
  return { passed, details: [summary] };
}

function whyNotCompared(repeats: readonly Conversation[] | undefined): string | undefined {
  if (!repeats) return 'it is in the baseline but did not run. If that is meant, run with --update-baseline.';
  const outcome = repeats.find((conversation) => !isFinished(conversation))?.outcome;
  if (outcome?.kind === 'error')
    return `cannot be compared after an error (${outcome.cause}) at turn ${outcome.turn}.`;
  return outcome?.kind === 'not-applicable' ? `no longer applicable. ${oneLine(outcome.reason)}` : undefined;
}

function checkStrategy(
  rows: readonly BaselineRow[],
  played: ReadonlyMap<string, Conversation[]>,
  tolerance: number,
): Verdict {
  const changes: Changes = { failures: [], newlyWrong: [], recallMoves: [], latencyRatios: [] };
  for (const row of rows) {
    const repeats = played.get(rowKey(row));
    const problem = whyNotCompared(repeats);
    if (problem) changes.failures.push(`${quoted(row.scenario)}: ${problem}`);
    else compareRow(row, repeats as Conversation[], tolerance, changes);
  }
  const verdicts = [
    { passed: changes.failures.length === 0, details: changes.failures },
    judgeRecall(changes),
    judgeLatency(changes, tolerance),
  ];
  const failed = verdicts.filter(({ passed }) => !passed);
  if (failed.length > 0) return { passed: false, details: failed.flatMap(({ details }) => details) };
  const summary = `No regression in ${counted(rows.length, 'scenario')}.`;
  return { passed: true, details: [summary, ...verdicts.flatMap(({ details }) => details)] };
}

const PARTS = ['scenario', 'model', 'strategy'] as const;

/** The names that filters kept out of a run. */
export type LeftOut = Record<(typeof PARTS)[number], ReadonlySet<string>>;

/**
 * A filter excuses only the rows whose scenario, model or strategy it left out altogether.
 * A log does not say which those are, so without `leftOut` they are the ones that did not run.
 */
function selected(
  rows: readonly BaselineRow[],
  { selection, conversations }: Results,
  leftOut: LeftOut | undefined,
): readonly BaselineRow[] {
  if (!selection.filtered) return rows;
  if (leftOut) return rows.filter((row) => !PARTS.some((part) => leftOut[part].has(row[part])));
  const parts = PARTS.map((part) => ({
    part,
    names: new Set(conversations.map((conversation) => conversation[part])),
  }));
  return rows.filter((row) => parts.every(({ part, names }) => names.has(row[part])));
}

/** One check for each model and strategy in the baseline. */
export function checkBaseline(results: Results, file: string, leftOut?: LeftOut): Check[] {
  const baseline = readBaseline(file);
  const check = (name: string, verdict: Verdict): Check => ({ kind: 'baseline', name, ...verdict });
  if (baseline.mode !== modeOf(results)) {
    const detail =
      baseline.mode === 'dry-run'
        ? 'The baseline is of a dry run, whose estimates cannot be compared with recorded figures. Add --dry-run'
        : 'The baseline is of a recorded run, which the estimates of a dry run cannot be compared with. Drop --dry-run';
    return [check('mode', { passed: false, details: [`${detail}, or keep a baseline file for each mode.`] })];
  }
  const rows = selected(baseline.rows, results, leftOut);
  if (rows.length === 0) {
    const detail = 'Nothing that ran is in the baseline. Check the filters, or run with --update-baseline.';
    return [check('selection', { passed: false, details: [detail] })];
  }

  const played = groupBy(results.conversations, rowKey);
  const checks = [...groupBy(rows, ({ model, strategy }) => keyOf(model, strategy)).values()].map((group) => {
    const { model, strategy } = group[0] as BaselineRow;
    return check(`${strategy} on ${model}`, checkStrategy(group, played, results.criteria.tolerance));
  });
  const known = new Set(rows.map(rowKey));
  const added = [...played].filter(([key, repeats]) => !known.has(key) && repeats.some(isFinished)).length;
  if (added === 0) return checks;
  const details = [
    `Not in the baseline, so not compared: ${counted(added, 'row')}.`,
    'Run with --update-baseline to add them.',
  ];
  return [...checks, check('new rows', { passed: true, details })];
}
