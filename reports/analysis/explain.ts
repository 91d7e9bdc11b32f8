import type { Sample } from '../../harness/statistics/clustered.ts';
import { dollars, percent, points, pointsRange } from '../text/figures.ts';
import { listed } from '../text/plain.ts';
import type { Comparison, Interval, Row } from './analysis.ts';
import { groupBy } from './grouping.ts';
import { expenseOf, type Measures } from './ranking.ts';

/** One model's strategies, as the recommendation sees them. */
export interface Field extends Measures {
  readonly model: string;
  readonly margin: number;
  readonly rows: readonly Row[];
  readonly control?: Row;
  readonly controlOverflowed: boolean;
  readonly comparisons: readonly Comparison[];
  /** The row less the control, for a row that has such an interval. */
  readonly pairedSample: (row: Row) => Sample;
}

/** Below this the control sets no bar: a strategy that forgets everything would be close to it. */
export const USELESS_CONTROL = 0.2;

/** Whether it is only evidence that cannot be read, as in a placeholder summary, that puts a row beyond the margin. */
export function hangsOnUnknown(
  { quality, control, margin }: Field,
  { retention, retentionHigh }: Row,
): boolean {
  if (quality !== 'retention' || !control?.retention || !retention || retentionHigh === undefined)
    return false;
  const bar = control.retention.value - margin;
  return retention.value < bar && retentionHigh >= bar && retentionHigh > retention.value;
}

function unknownRetention(field: Field): string[] {
  const names = field.rows
    .filter((row) => row.unranked === undefined && hangsOnUnknown(field, row))
    .map((row) => row.strategy);
  return names.length
    ? [
        `A dry run cannot judge ${listed(names)}: what a summary keeps is unknown until a model writes it. Run with --record.`,
      ]
    : [];
}

/** What a cheaper strategy saved and what it gave up. */
export function tradeOff(field: Field, control: Row, row: Row, change?: Interval): string {
  const saved = percent(1 - (expenseOf(row, field) as number) / (expenseOf(control, field) as number));
  const saving = field.expense === 'cost' ? `costs ${saved} less` : `uses ${saved} fewer tokens`;
  const start = `${row.strategy} ${saving} than ${control.strategy}`;
  if (!change) return `${start}.`;
  const { value } = change;
  const quality =
    value === 0
      ? `the same ${field.quality}`
      : `${points(value)} ${value < 0 ? 'less' : 'more'} ${field.quality}`;
  return `${start}, with ${quality} (${pointsRange(change)}).`;
}

function aboutControl({ control, controlOverflowed, rows, quality }: Field): string[] {
  const own = control?.[quality]?.value;
  if (!control || own === undefined) return [];
  const sentences: string[] = [];
  if (controlOverflowed) {
    sentences.push(
      `${control.strategy} overflowed the context window, so it cannot be shipped and matching it is a low bar.`,
    );
  }
  if (!controlOverflowed && control.invalidRequests > 0) {
    sentences.push(`${control.strategy} itself made invalid requests, so matching it may be a low bar.`);
  }
  if (own < USELESS_CONTROL) {
    sentences.push(
      `With ${quality} at ${percent(own)} for ${control.strategy}, the comparison with it says nothing.`,
    );
  }
  const valueOfRow = (row: Row): number => row[quality]?.value ?? 0;
  const [best] = rows
    .filter((row) => row.unranked === undefined)
    .sort((a, b) => valueOfRow(b) - valueOfRow(a));
  if (sentences.length > 0 && best && valueOfRow(best) > own) {
    sentences.push(`The highest ${quality} seen is ${percent(valueOfRow(best))}, with ${best.strategy}.`);
  }
  return sentences;
}

function smallerButDearer({ rows, control }: Field): string[] {
  const bar = control?.costUsd;
  if (!control || !bar) return [];
  const [first, ...rest] = rows
    .filter((row) => row.errors === 0 && row.conversations === control.conversations)
    .filter((row) => (row.tokensSaved ?? 0) > 0 && (row.costUsd ?? 0) > bar)
    .sort((a, b) => (b.costUsd as number) - (a.costUsd as number));
  if (!first) return [];
  const cacheToBlame = first.prefixBreaks > 0 && (first.cachedPct ?? 0) < (control.cachedPct ?? 0);
  return [
    `${first.strategy} sends ${percent((first.tokensSavedPct as number) / 100)} fewer tokens yet costs more than ` +
      `${control.strategy} (${dollars(first.costUsd as number)} against ${dollars(bar)})` +
      `${cacheToBlame ? ': it rewrites the start of the request, which breaks the prompt cache' : ''}.`,
    ...(rest.length
      ? [`Also fewer tokens at a higher cost: ${listed(rest.map((row) => row.strategy))}.`]
      : []),
  ];
}

/** The rivals that the chosen strategy, or else the best one seen, cannot be told from. */
function inseparable({ rows, comparisons, quality }: Field, chosen: string | undefined): string[] {
  const ranked = rows.filter((row) => row.unranked === undefined && row[quality]);
  const best = ranked.toSorted((a, b) => (b[quality]?.value ?? 0) - (a[quality]?.value ?? 0))[0];
  const subject = chosen ?? best?.strategy;
  const names = new Set(ranked.map((row) => row.strategy));
  const rivals = comparisons
    .filter(({ first, second, separated }) => !separated && (first === subject || second === subject))
    .map(({ first, second }) => (first === subject ? second : first))
    .filter((name) => names.has(name));
  return rivals.length
    ? [`On ${quality}, at 95% confidence, the data cannot separate ${subject} from ${listed(rivals)}.`]
    : [];
}

function leftOut({ rows, control }: Field): string[] {
  if (!control || control.errors > 0) return [];
  const unranked = rows.filter((row) => row !== control && row.unranked !== undefined);
  const groups = [...groupBy(unranked, (row) => row.unranked)].map(
    ([why, group]) => `${listed(group.map((row) => row.strategy))} (${why})`,
  );
  return groups.length ? [`Not ranked: ${groups.join('; ')}.`] : [];
}

function standIns({ quality, expense, control }: Field): string[] {
  if (!control?.conversations) return [];
  const sentences: string[] = [];
  if (quality === 'retention' && control.retention) {
    sentences.push('Retention stands in for recall, since no model answered the probes.');
  }
  if (expense === 'tokens') {
    sentences.push(
      `Tokens stand in for cost, since ${control.costUsd === 0 ? 'the price is zero' : 'no price is known'}.`,
    );
  }
  return sentences;
}

/** What a reader should know whatever the verdict. */
export function caveats(field: Field, chosen: string | undefined): string[] {
  const row = field.rows.find(({ strategy }) => strategy === chosen);
  return [
    ...(row?.savingsNote ? [`${row.strategy}: ${row.savingsNote}`] : []),
    ...aboutControl(field),
    ...unknownRetention(field),
    ...smallerButDearer(field),
    ...inseparable(field, chosen),
    ...leftOut(field),
    ...standIns(field),
  ];
}
