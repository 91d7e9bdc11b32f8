import { CONTROL } from '../../harness/strategy/strategy.ts';
import type { Analysis, Check, Interval, Recommendation, Row } from '../analysis/analysis.ts';
import type { AnyResults } from '../analysis/totals.ts';
import { counted, percent, whole } from '../text/figures.ts';
import { listed } from '../text/plain.ts';
import { type FigureName, knownFigures, shownFigure } from './columns.ts';
import { aboutLoggedCost, type Mark, marksOf } from './status.ts';

/** One model's comparison in plain text, for the terminal and Markdown to lay out. */
export interface SummaryTable {
  readonly recommendation: Recommendation;
  readonly figures: readonly FigureName[];
  readonly lines: readonly { readonly row: Row; readonly mark?: Mark }[];
  /** Reasons too long for a mark. */
  readonly footnotes: readonly string[];
}

const FIGURES: readonly FigureName[] = [
  'recall',
  'retention',
  'input_tokens',
  'tokens_saved_pct',
  'cost_usd',
  'logged_cost_usd',
  'cost_saved_pct',
  'latency_p50_ms',
];

/** Rounded outwards, so that it never looks narrower than it is. */
function withInterval({ value, low, high }: Interval): string {
  return `${percent(value)} (${Math.floor(100 * low + 1e-9)}-${Math.ceil(100 * high - 1e-9)})`;
}

function mayHaveKeptMore({ retention, retentionHigh = 0 }: Row): boolean {
  return retention !== undefined && retentionHigh > retention.value + 1e-9;
}

/** There is room for one interval: that of the measure which the verdict rests on. */
export function cellOf(name: FigureName, row: Row): string {
  const shown = shownFigure(name, row);
  if (shown === undefined) return '-';
  if (name === 'recall' && row.recall) return withInterval(row.recall);
  if (name === 'retention' && row.retention)
    return (row.recall ? shown : withInterval(row.retention)) + (mayHaveKeptMore(row) ? '+' : '');
  return row.estimatedPct && (name === 'input_tokens' || name === 'cost_usd') ? `~${shown}` : shown;
}

export function summaryTables({ rows, recommendations }: Analysis, checks: readonly Check[]): SummaryTable[] {
  const byModel = Map.groupBy(rows, (row) => row.model);
  return recommendations.map((recommendation) => {
    const own = byModel.get(recommendation.model) ?? [];
    const noted = Map.groupBy(own, (row) => row.notApplicable ?? (row.errors ? undefined : row.savingsNote));
    return {
      recommendation,
      figures: knownFigures(FIGURES, own),
      lines: own.map((row) => ({ row, mark: marksOf(row, CONTROL, checks)[0] })),
      footnotes: [
        ...own.flatMap((row) => aboutLoggedCost(row) ?? []),
        ...[...noted].flatMap(([note, group]) =>
          note === undefined ? [] : `${listed(group.map((row) => row.strategy))}: ${note}`,
        ),
      ],
    };
  });
}

/** What was run, where the figures come from, and how to read the tables. */
export function legend(results: AnyResults, { rows }: Analysis): string {
  const total = (source: 'live' | 'replay' | 'estimate'): number =>
    rows.reduce((sum, row) => sum + row.sources[source], 0);
  const sources = { live: total('live'), replayed: total('replay'), estimated: total('estimate') };
  const requests = Object.entries(sources).flatMap(([source, count]) =>
    count ? `${whole(count)} ${source}` : [],
  );
  return [
    `${results.mode === 'dry-run' ? 'Dry run of ' : ''}${counted(results.scenarios.length, 'scenario')}${requests.length ? `; requests: ${requests.join(', ')}` : ''}.`,
    rows.some((row) => row.recall) && 'Recall: right answers.',
    rows.some((row) => row.retention) && 'Retention: needed facts still sent.',
    rows.some((row) => row.recall ?? row.retention) && 'Brackets: 95% interval.',
    rows.some((row) => row.estimatedPct) && '~: estimated.',
    rows.some(mayHaveKeptMore) && '+: may be more.',
  ]
    .filter(Boolean)
    .join(' ');
}
