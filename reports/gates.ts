import type { Gate } from '../harness/results/results.ts';
import type { Analysis, Check, Row } from './analysis/analysis.ts';
import type { AnyResults } from './analysis/totals.ts';
import { counted, dollars, duration, percent, whole } from './text/figures.ts';

export type Limit = Exclude<keyof Gate, 'strategy' | 'model'>;

interface Rule {
  readonly label: string;
  readonly show: (value: number) => string;
  /** The figure, or why there is none. */
  readonly measure: (
    row: Row,
    results: Pick<AnyResults, 'mode' | 'ask'>,
    control: Row | undefined,
  ) => number | string;
}

const DRY_RUN = 'a dry run asks no model';

const RULES: Record<Limit, Rule> = {
  minRecall: {
    label: 'Recall',
    show: percent,
    measure({ recall, recallWithAbstention }, { mode, ask }) {
      if (ask === 'until-settled') return 'only a sample of the probes was asked';
      // A right "I don't know" makes up for no forgotten fact, but an invented answer still counts against it.
      if (recallWithAbstention !== undefined) return Math.min(recall?.value ?? 1, recallWithAbstention);
      return mode === 'dry-run'
        ? `${DRY_RUN}; check retention instead, with minRetention or toRetain`
        : 'no probe was answered';
    },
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
      if (row.hollowSummaries) return 'a summary was missing or faulty, which does not count as a saving';
      return row.tokensSavedPct ?? row.savingsNote?.replace(/\.$/, '') ?? 'no tokens were counted';
    },
  },
  maxCostUsd: {
    label: 'Cost',
    show: dollars,
    measure: (row) =>
      (row.tokensSaved === undefined ? row.savingsNote?.replace(/\.$/, '') : undefined) ??
      row.costUsd ??
      'each model that is called needs a price; give it `price`',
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

/** Why no figure of the row covers the whole suite. */
function whyIncomplete({ errors, notApplicable, skipped, conversations }: Row): string | undefined {
  if (errors > 0) return `${counted(errors, 'conversation')} had an error`;
  if (notApplicable !== undefined) return notApplicable.replace(/\.$/, '');
  if (skipped === 0) return undefined;
  return `it could play only ${whole(conversations)} of ${counted(conversations + skipped, 'conversation')}`;
}

/** Without its question a request is small and cheap, and does nothing. Only recall would show that. */
function lostQuestion({ model, strategy }: Row, { conversations }: AnyResults): boolean {
  return conversations.some(
    (each) =>
      each.model === model &&
      each.strategy === strategy &&
      each.findings.some(({ kind }) => kind === 'question-lost'),
  );
}

export type LimitResult =
  { readonly value: number; readonly passed: boolean } | { readonly unmeasured: string };

/** The one rule behind gates and test matchers. */
export function holdTo(
  limit: Limit,
  bound: number,
  row: Row,
  control: Row | undefined,
  results: AnyResults,
): LimitResult {
  const value = whyIncomplete(row) ?? RULES[limit].measure(row, results, control);
  if (typeof value === 'string') return { unmeasured: value };
  const passed = (limit.startsWith('min') ? bound - value : value - bound) <= ROUNDING * Math.abs(bound);
  if (passed && row.failedSummaries > 0) {
    const times = counted(row.failedSummaries, 'time');
    return { unmeasured: `the summariser gave no summary ${times}, so the strategy did not do its work` };
  }
  if (passed && row.refusedRequests > 0 && limit !== 'maxFindings')
    return { unmeasured: 'it made requests that the provider does not accept; see its findings' };
  if (passed && limit !== 'maxFindings' && limit !== 'minRecall' && lostQuestion(row, results))
    return { unmeasured: 'it made requests that lack their question; see its findings' };
  return { value, passed };
}

function checkLimit(
  row: Row,
  limit: Limit,
  bound: number,
  results: AnyResults,
  control: Row | undefined,
): Check {
  const name = `${row.strategy} on ${row.model}: ${limit} ${bound}`;
  const { label, show } = RULES[limit];
  const result = holdTo(limit, bound, row, control, results);
  const { model, strategy } = row;
  if ('unmeasured' in result) {
    return {
      ...failed(name, `${label} cannot be measured: ${result.unmeasured}.`),
      model,
      strategy,
      unmeasured: true,
    };
  }
  const { value, passed } = result;
  const shown = !passed && show(value) === show(bound) ? value : show(value);
  const side = limit.startsWith('min') ? 'below the minimum' : 'above the maximum';
  const miss = passed ? '' : `, ${side} of ${show(bound)}`;
  return { kind: 'gate', name, model, strategy, passed, details: [`${label} is ${shown}${miss}.`] };
}

function limitsOf(gate: Gate): [Limit, number][] {
  return (Object.keys(RULES) as Limit[]).flatMap((limit) => {
    const bound = gate[limit];
    return bound === undefined ? [] : [[limit, bound]];
  });
}

function covers({ strategy, model }: Gate, row: Row): boolean {
  return row.strategy === strategy && row.model === (model ?? row.model);
}

/** The limits that a row does not pass, such as `minRecall 0.9`. */
export function failedGates(row: Row, control: Row | undefined, results: AnyResults): string[] {
  if (row.notApplicable !== undefined) return [];
  return results.criteria.gates
    .filter((gate) => covers(gate, row))
    .flatMap(limitsOf)
    .filter(([limit, bound]) => !checkLimit(row, limit, bound, results, control).passed)
    .map(([limit, bound]) => `${limit} ${bound}`);
}

export function controlOf({ model }: Row, rows: readonly Row[], { strategies }: AnyResults): Row | undefined {
  return rows.find((row) => row.model === model && row.strategy === strategies[0]?.name);
}

/** A limit for every model means every model that the strategy can run on, as long as there is one. */
export function applicableRows(rows: readonly Row[]): Row[] {
  const played = new Set(rows.flatMap((row) => (row.notApplicable === undefined ? row.strategy : [])));
  return rows.filter((row) => row.notApplicable === undefined || !played.has(row.strategy));
}

function checkGate(gate: Gate, results: AnyResults, { rows }: Analysis): Check[] {
  const name = gate.model === undefined ? gate.strategy : `${gate.strategy} on ${gate.model}`;
  const limits = limitsOf(gate);
  if (limits.length === 0)
    return [failed(name, `The gate sets no limit. Add one of ${Object.keys(RULES).join(', ')}.`)];
  const named = rows.filter((row) => covers(gate, row));
  if (named.length === 0)
    return [failed(name, 'The gate matches nothing that ran. Check its strategy and model.')];
  return applicableRows(named).flatMap((row) =>
    limits.map(([limit, bound]) => checkLimit(row, limit, bound, results, controlOf(row, rows, results))),
  );
}

/** One check for each limit of each gate on each model. */
export function checkGates(results: AnyResults, analysis: Analysis): Check[] {
  const empty = results.conversations.length === 0;
  return [
    ...(empty ? [failed('selection', 'Nothing ran. Check the filters and the suite.')] : []),
    ...results.criteria.gates.flatMap((gate) => checkGate(gate, results, analysis)),
  ];
}
