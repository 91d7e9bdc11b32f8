import type { Results } from '../../harness/results/results.ts';
import type { Analysis, Interval, Recommendation, Row } from '../analysis/analysis.ts';
import { groupBy } from '../analysis/grouping.ts';
import { counted, dollars, duration, orDash, percent, whole } from '../text/figures.ts';
import { listed } from '../text/plain.ts';

/** One model's comparison in plain text, for the terminal and Markdown to lay out. */
export interface SummaryTable {
  readonly recommendation: Recommendation;
  readonly headers: readonly string[];
  readonly lines: readonly { readonly row: Row; readonly cells: readonly string[]; readonly note: string }[];
  /** Reasons too long for a note. */
  readonly footnotes: readonly string[];
}

/** Rounded outwards, so that it never looks narrower than it is. */
function withInterval({ value, low, high }: Interval): string {
  return `${percent(value)} (${Math.floor(100 * low + 1e-9)}-${Math.ceil(100 * high - 1e-9)})`;
}

function tilde(row: Row): string {
  return row.estimatedPct ? '~' : '';
}

function retention({ retention: rate, retentionHigh = 0, recall }: Row): string | undefined {
  if (!rate) return undefined;
  return `${recall ? percent(rate.value) : withInterval(rate)}${retentionHigh > rate.value + 1e-9 ? '+' : ''}`;
}

const COLUMNS: Readonly<Record<string, (row: Row) => string | undefined>> = {
  Recall: ({ recall }) => recall && withInterval(recall),
  Retention: retention,
  Tokens: (row) =>
    row.inputTokens === undefined
      ? undefined
      : tilde(row) + whole(row.inputTokens + (row.overheadTokens ?? 0)),
  Saved: (row) => (row.tokensSavedPct === undefined ? undefined : percent(row.tokensSavedPct / 100)),
  Cost: (row) => (row.costUsd === undefined ? undefined : tilde(row) + dollars(row.costUsd)),
  'p50 turn': (row) => (row.latencyP50Ms === undefined ? undefined : duration(row.latencyP50Ms)),
};

function noteOn(row: Row, isControl: boolean, isChosen: boolean): string {
  if (row.notApplicable !== undefined) return 'not applicable';
  if (row.errors > 0) return counted(row.errors, 'error');
  if (row.invalidRequests > 0) return 'invalid requests';
  if (row.hollowSummaries) return 'hollow summary';
  if (isChosen) return 'recommended';
  if (isControl) return 'control';
  if (!row.fired) return 'never fired';
  return row.onFrontier ? 'frontier' : '';
}

export function summaryTables(results: Results, { rows, recommendations }: Analysis): SummaryTable[] {
  const byModel = groupBy(rows, (row) => row.model);
  return recommendations.map((recommendation) => {
    const own = byModel.get(recommendation.model) ?? [];
    const columns = Object.entries(COLUMNS).filter(([, show]) => own.some((row) => show(row) !== undefined));
    const noted = groupBy(own, (row) => row.notApplicable ?? (row.errors ? undefined : row.savingsNote));
    return {
      recommendation,
      headers: columns.map(([header]) => header),
      lines: own.map((row) => ({
        row,
        cells: columns.map(([, show]) => orDash(show(row), String)),
        note: noteOn(
          row,
          row.strategy === results.strategies[0]?.name,
          row.strategy === recommendation.strategy,
        ),
      })),
      footnotes: [...noted].flatMap(([note, group]) =>
        note === undefined ? [] : `${listed(group.map((row) => row.strategy))}: ${note}`,
      ),
    };
  });
}

/** What was run, where the figures come from, and how to read the tables' marks. */
export function legend(results: Results, { rows }: Analysis): string {
  const total = (source: 'live' | 'replay' | 'estimate'): number =>
    rows.reduce((sum, row) => sum + row.sources[source], 0);
  const sources = { live: total('live'), replayed: total('replay'), estimated: total('estimate') };
  const requests = Object.entries(sources).flatMap(([source, count]) =>
    count ? `${whole(count)} ${source}` : [],
  );
  const unsure = rows.some((row) => retention(row)?.endsWith('+'));
  return [
    `${results.mode === 'dry-run' ? 'Dry run of ' : ''}${counted(results.scenarios.length, 'scenario')}${requests.length ? `; requests: ${requests.join(', ')}` : ''}.`,
    rows.some((row) => row.recall ?? row.retention) && 'Brackets hold 95% intervals.',
    rows.some((row) => row.inputTokens) && "Tokens are input plus the strategy's own calls.",
    rows.some(tilde) && '~ marks a figure that is partly or wholly an estimate.',
    unsure && '+ means that more evidence may have been kept, in a form that cannot be checked.',
    sources.replayed > 0 && 'Latency is as recorded.',
  ]
    .filter(Boolean)
    .join(' ');
}
