import type { Check } from '../analysis/analysis.ts';
import { isFinished } from '../analysis/cell.ts';
import { keyOf } from '../analysis/key-of.ts';
import type { AnyConversation, AnyResults } from '../analysis/totals.ts';
import { counted } from '../text/figures.ts';
import { oneLine, quoted } from '../text/plain.ts';
import { type BaselineRow, readBaseline } from './baseline.ts';
import { compareRow, type RowChange } from './compare-row.ts';
import { judgeChanges } from './judge-changes.ts';
import { modeOf, rowKey } from './snapshot.ts';

function whyNotCompared(repeats: readonly AnyConversation[] | undefined): string | undefined {
  if (!repeats) return 'it is in the baseline but did not run. If that is meant, run with --update-baseline.';
  const outcome = repeats.find((conversation) => !isFinished(conversation))?.outcome;
  if (outcome?.kind === 'error')
    return `cannot be compared after an error (${outcome.cause}) at turn ${outcome.turn}.`;
  return outcome?.kind === 'not-applicable' ? `no longer applicable. ${oneLine(outcome.reason)}` : undefined;
}

function checkStrategy(
  rows: readonly BaselineRow[],
  played: ReadonlyMap<string, AnyConversation[]>,
  { criteria }: AnyResults,
  version: number,
): Check {
  const changes: RowChange[] = [];
  const problems: string[] = [];
  for (const row of rows) {
    const repeats = played.get(rowKey(row));
    const problem = whyNotCompared(repeats);
    if (problem) problems.push(`${quoted(row.scenario)}: ${problem}`);
    else changes.push(compareRow(row, repeats as AnyConversation[], version));
  }
  const { model, strategy } = rows[0] as BaselineRow;
  const name = `${strategy} on ${model}`;
  return { kind: 'baseline', name, model, strategy, ...judgeChanges(changes, problems, criteria) };
}

const PARTS = ['scenario', 'model', 'strategy'] as const;

/** A filter or a sample excuses only the rows whose scenario, model or strategy it left out altogether. */
function selected(
  rows: readonly BaselineRow[],
  { selection, conversations }: AnyResults,
): readonly BaselineRow[] {
  const { filtered, leftOut } = selection;
  if (!filtered && !leftOut) return rows;
  return PARTS.reduce((kept, part) => {
    // Results from before `leftOut` was kept only show what ran.
    const names = new Set(leftOut ? leftOut[part] : conversations.map((conversation) => conversation[part]));
    return kept.filter((row) => (leftOut ? !names.has(row[part]) : names.has(row[part])));
  }, rows);
}

const OLD_FORMAT = [
  'This baseline is from an earlier ctxbench: its token, cost and automatic-probe figures are not comparable.',
  'Only its other probes, findings and latency were compared. Run with --update-baseline to guard them all again.',
];

/** One check for each model and strategy in the baseline. */
export function checkBaseline(results: AnyResults, file: string): Check[] {
  const baseline = readBaseline(file);
  const check = (name: string, outcome: Pick<Check, 'passed' | 'details'>): Check => ({
    kind: 'baseline',
    name,
    ...outcome,
  });
  if (baseline.mode !== modeOf(results)) {
    const detail =
      baseline.mode === 'dry-run'
        ? 'The baseline is of a dry run, whose estimates cannot be compared with recorded figures. Add --dry-run'
        : 'The baseline is of a recorded run, which the estimates of a dry run cannot be compared with. Drop --dry-run';
    return [check('mode', { passed: false, details: [`${detail}, or keep a baseline file for each mode.`] })];
  }
  const rows = selected(baseline.rows, results);
  if (rows.length === 0) {
    const detail = 'Nothing that ran is in the baseline. Check the filters, or run with --update-baseline.';
    return [check('selection', { passed: false, details: [detail] })];
  }

  const played = Map.groupBy(results.conversations, rowKey);
  const checks = [...Map.groupBy(rows, ({ model, strategy }) => keyOf(model, strategy)).values()].map(
    (group) => checkStrategy(group, played, results, baseline.version),
  );
  if (baseline.version === 1) checks.push(check('format', { passed: true, details: OLD_FORMAT }));
  const known = new Set(rows.map(rowKey));
  const added = [...played].filter(([key, repeats]) => !known.has(key) && repeats.some(isFinished)).length;
  if (added === 0) return checks;
  const details = [
    `Not in the baseline, so not compared: ${counted(added, 'row')}.`,
    'Run with --update-baseline to add them.',
  ];
  return [...checks, check('new rows', { passed: true, details })];
}
