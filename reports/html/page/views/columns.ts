import type { Interval } from '../../../analysis/analysis.ts';
import type { PageRow } from '../../page-data.ts';
import { type Child, h } from '../dom.ts';
import { duration, rate, usd, whole } from '../format.ts';
import { intervalBar } from '../parts/interval-bar.ts';
import { MEASURES } from '../wording.ts';

export interface Column {
  readonly title: string;
  readonly meaning: string;
  /** What it sorts by. A column that no row has a value for is left out. */
  readonly value: (row: PageRow) => number | undefined;
  readonly cell: (row: PageRow) => Child;
  /** Shown only with "All figures". */
  readonly extra?: true;
}

type Figure = {
  [Key in keyof PageRow]-?: PageRow[Key] extends number | undefined ? Key : never;
}[keyof PageRow];

const percent = (pct: number): string => rate(pct / 100);
const below = (text: Child): Child => text && h('small', {}, text);

function figure(
  key: Figure,
  title: string,
  format: (value: number) => string,
  meaning: string,
  aside?: (row: PageRow) => Child,
): Column {
  return {
    title,
    meaning,
    value: (row) => row[key],
    cell: (row) => [format(row[key] as number), below(aside?.(row))],
  };
}

function measure(key: 'recall' | 'retention', title: string): Column {
  return {
    title,
    meaning: MEASURES[key],
    value: (row) => row[key]?.value,
    cell: (row) => {
      const interval = row[key] as Interval;
      const upTo = key === 'retention' ? (row.retentionHigh ?? 0) : 0;
      return [
        h('span', { class: 'measure' }, intervalBar(interval, [0, 1]), h('strong', {}, rate(interval.value))),
        below(`${rate(interval.low)} to ${rate(interval.high)}`),
        upTo > interval.value + 1e-9 && below(`${rate(upTo)} with unknowns`),
      ];
    },
  };
}

const extra = (column: Column): Column => ({ ...column, extra: true });

export const COLUMNS: readonly Column[] = [
  measure('recall', 'Recall'),
  measure('retention', 'Retention'),
  figure(
    'tokensSavedPct',
    'Tokens saved',
    percent,
    "input saved against the control, after the tokens of the strategy's own calls",
    ({ tokensSaved }) => tokensSaved !== undefined && whole(tokensSaved),
  ),
  figure('costUsd', 'Cost', usd, 'what these conversations would cost in production, with the prompt cache'),
  figure(
    'uncachedCostUsd',
    'Without cache',
    usd,
    'the cost with caching off; lower when a strategy pays to write a cache that it then breaks',
  ),
  figure('costPer1000Usd', 'Per 1,000 conversations', usd, 'the cost, with the cache, of 1,000 like these'),
  figure(
    'untrimmablePct',
    'Untrimmable',
    percent,
    'the share of input that is system prompt, tools or question',
  ),
  figure(
    'peakInputTokens',
    'Peak context',
    whole,
    'the tokens of the largest request',
    ({ peakUtilisationPct: used }) => used !== undefined && `${percent(used)} of window`,
  ),
  figure('estimatedPct', 'Estimated', percent, 'the share of tokens that no provider reported'),
  ...[
    figure('probes', 'Probes', whole, 'the test questions asked'),
    figure('meanF1', 'Mean F1', (value) => value.toFixed(2), 'word overlap with free-form answers'),
    figure('inputTokens', 'Input tokens', whole, 'sent in the main requests, cached or not'),
    figure('outputTokens', 'Output tokens', whole, 'written in the replies'),
    figure('overheadTokens', 'Overhead tokens', whole, "read and written by the strategy's own calls"),
    figure('cachedPct', 'Cached', percent, 'the share of input that the modelled cache serves'),
    figure(
      'prefixBreaks',
      'Prefix breaks',
      whole,
      'requests that rewrote earlier messages, and so lost cache',
    ),
    figure(
      'asideTokens',
      'Aside tokens',
      whole,
      'the part spent on probes asked on a fork of the conversation',
      ({ asideCostUsd }) => asideCostUsd !== undefined && usd(asideCostUsd),
    ),
    figure('latencyP50Ms', 'Latency p50', duration, 'the median wait for a turn'),
    figure('latencyP95Ms', 'Latency p95', duration, 'the wait that one turn in twenty exceeds'),
    figure('firstTokenP50Ms', 'First token', duration, 'the median wait for a reply to begin'),
  ].map(extra),
];
