import type { Gate, Results } from '../harness/results/results.ts';
import type { Analysis, Check, Row } from './analysis/analysis.ts';
import { counted, dollars, duration, percent, whole } from './text/figures.ts';

type Limit = Exclude<keyof Gate, 'strategy' | 'model'>;

interface Rule {
  readonly label: string;
  readonly show: (value: number) => string;
  /** The figure, or why there is none. */
  readonly measure: (row: Row, results: Results, control: Row | undefined) => number | string;
}

const DRY_RUN = 'a dry run asks no model';

const RULES: Record<Limit, Rule> = {
  minRecall: {
    label: 'Recall',
    show: percent,
    measure: (row, { mode }) =>
      row.recall?.value ?? (mode === 'dry-run' ? `${DRY_RUN}; use minRetention` : 'no probe was answered'),
  },
  minRetention: {
    label: 'Retention',
    show: percent,
    measure: (row) => row.retention?.value ?? 'no probe has evidence',
  },
  minTokensSavedPct: {
    label: 'The net saving of tokens',
    show: (value) => percent(value / 100),
    measure(row, _, control) {
      if (control?.errors) return 'the control had errors';
      if (row.hollowSummaries) return 'a summary failed or was hollow, which does not count as a saving';
      return row.tokensSavedPct ?? row.savingsNote?.replace(/\.$/, '') ?? 'no tokens were counted';
    },
  },
  maxCostUsd: {
    label: 'Cost',
    show: dollars,
    measure: (row) =>
      (row.tokensSaved === undefined ? row.savingsNote?.replace(/\.$/, '') : undefined) ??
      row.costUsd ??
      'a model has no known price; give it `price`',
  },
  maxLatencyP95Ms: {
    label: 'The recorded 95th percentile of latency',
    show: duration,
    measure: (row, { mode }) => row.latencyP95Ms ?? (mode === 'dry-run' ? DRY_RUN : 'no turn was timed'),
  },
  maxFindings: { label: 'The number of findings', show: whole, measure: (row) => row.faults },
};

/** A figure that meets its limit exactly must not fail on the rounding of a sum. */
const ROUNDING = 1e-12;

function failed(name: string, detail: string): Check {
  return { kind: 'gate', name, passed: false, details: [detail] };
}

function checkLimit(
  row: Row,
  limit: Limit,
  bound: number,
  results: Results,
  control: Row | undefined,
): Check {
  const name = `${row.strategy} on ${row.model}: ${limit} ${bound}`;
  const { label, show, measure } = RULES[limit];
  const value =
    row.errors > 0
      ? `${counted(row.errors, 'conversation')} had an error`
      : (row.notApplicable?.replace(/\.$/, '') ?? measure(row, results, control));
  if (typeof value === 'string') return failed(name, `${label} cannot be measured: ${value}.`);
  const isMinimum = limit.startsWith('min');
  const passed = (isMinimum ? bound - value : value - bound) <= ROUNDING * Math.abs(bound);
  const shown = !passed && show(value) === show(bound) ? value : show(value);
  const verdict = passed
    ? ''
    : `, ${isMinimum ? 'below the minimum' : 'above the maximum'} of ${show(bound)}`;
  return { kind: 'gate', name, passed, details: [`${label} is ${shown}${verdict}.`] };
}

function checkGate(gate: Gate, results: Results, { rows }: Analysis): Check[] {
  const name = gate.model === undefined ? gate.strategy : `${gate.strategy} on ${gate.model}`;
  const limits = (Object.keys(RULES) as Limit[]).filter((limit) => gate[limit] !== undefined);
  if (limits.length === 0)
    return [failed(name, `The gate sets no limit. Add one of ${Object.keys(RULES).join(', ')}.`)];
  const named = rows.filter(
    (row) => row.strategy === gate.strategy && row.model === (gate.model ?? row.model),
  );
  if (named.length === 0)
    return [failed(name, 'The gate matches nothing that ran. Check its strategy and model.')];
  // A gate for every model means every model that the strategy can run on, as long as there is one.
  const applicable = named.filter((row) => row.notApplicable === undefined);
  return (applicable.length ? applicable : named).flatMap((row) => {
    const control = rows.find(
      ({ model, strategy }) => model === row.model && strategy === results.strategies[0]?.name,
    );
    return limits.map((limit) => checkLimit(row, limit, gate[limit] as number, results, control));
  });
}

/** One check for each limit of each gate on each model. */
export function checkGates(results: Results, analysis: Analysis): Check[] {
  const empty = results.conversations.length === 0;
  return [
    ...(empty ? [failed('selection', 'Nothing ran. Check the filters and the suite.')] : []),
    ...results.criteria.gates.flatMap((gate) => checkGate(gate, results, analysis)),
  ];
}
