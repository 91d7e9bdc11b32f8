import type { Ask } from '../../harness/results/results.ts';
import {
  BET_RISK,
  type Candidate,
  LEAST_GROUPS,
  LOOKS,
  type Standing,
} from '../../harness/statistics/decide.ts';
import { counted, dollars, percent, points, whole } from '../text/figures.ts';
import { listed } from '../text/plain.ts';
import type { Row } from './analysis.ts';
import type { Measures } from './ranking.ts';

/** One model's strategies, as the recommendation sees them. */
export interface Field extends Measures {
  readonly model: string;
  readonly margin: number;
  /** For a run that asks until it is settled: how many rounds were asked. */
  readonly look?: number;
  readonly ask?: Ask;
  /** The probes that such a run left out of its sample. */
  readonly unsampled: number;
  readonly rows: readonly Row[];
  /** By name, for every row but the control. */
  readonly candidates: ReadonlyMap<string, Candidate>;
  readonly control?: Row;
  readonly controlOverflowed: boolean;
  readonly groups: number;
  /** What a reader calls one unit of evidence. */
  readonly unit: 'scenario' | 'group';
}

/** A field whose control finished. */
export interface MeasuredField extends Field {
  readonly control: Row;
}

/** From this many groups with no failure, under 5% of conversations can fail whole, whatever they are like. */
export const GROUPS_WITHOUT_ASSUMPTION = 76;
/** With fewer groups, simulations show that a confidence is not calibrated. */
export const GROUPS_FOR_A_PERCENTAGE = 10;

export function rowNamed({ rows }: Field, name: string): Row {
  return rows.find(({ strategy }) => strategy === name) as Row;
}

function share(saving: number, less: string, more: string): string {
  return `${percent(Math.abs(saving))} ${saving < 0 ? more : less}`;
}

/** Such as "costs 30% less than full". */
export function savingWords({ expense, control }: MeasuredField, saving: number): string {
  const words =
    expense === 'cost'
      ? `costs ${share(saving, 'less', 'more')}`
      : `uses ${share(saving, 'fewer', 'more')} tokens`;
  return `${words} than ${control.strategy}`;
}

/** What a strategy saves, with its interval and the price of fetching lost results again. */
export function aboutSaving(field: MeasuredField, { name, saving }: Standing): string {
  const { costSavedPct, costSavedInterval: range, refetchCostUsd } = rowNamed(field, name);
  if (field.expense === 'tokens' || costSavedPct === undefined)
    return `${name} ${savingWords(field, saving)}.`;
  const interval = range
    ? ` (95% interval: ${percent(range.low / 100)} to ${percent(range.high / 100)} less)`
    : '';
  const net = refetchCostUsd
    ? `, or ${share(saving, 'less', 'more')} once lost tool results are fetched again`
    : '';
  return `${name} ${savingWords(field, costSavedPct / 100)}${interval}${net}.`;
}

function probeWords({ sample: { lost, gained, probes } }: Standing): string {
  return `lost ${whole(lost)} and gained ${whole(gained)} of ${counted(probes, 'test question')}`;
}

export function aboutProbes({ control }: MeasuredField, standing: Standing): string {
  return `Against ${control.strategy}, it ${probeWords(standing)}.`;
}

/** The saving and the loss in one sentence, for a strategy that was not chosen. */
export function tradeOff(field: MeasuredField, standing: Standing): string {
  const isNet = field.expense === 'cost' && rowNamed(field, standing.name).refetchCostUsd;
  const net = isNet ? ' once lost results are fetched again' : '';
  return `${standing.name} ${savingWords(field, standing.saving)}${net}; it ${probeWords(standing)}.`;
}

/** It is a bet only because it lost nothing, on too little evidence to say what it will lose. */
export const isUntested = ({ confidence }: Pick<Standing, 'confidence'>): boolean =>
  confidence < 1 - BET_RISK;

export function aboutConfidence(
  { margin, quality, unit }: Field,
  { sample, confidence, status }: Standing,
): string {
  const size = counted(sample.groups, unit);
  if (margin === 0 && sample.lost === 0 && status !== 'ship') {
    return `It lost nothing in ${size}, but no amount of data can prove that it never will.`;
  }
  const sure = `It is ${Math.min(99, Math.floor(100 * confidence))}% sure to lose at most ${points(margin)} of ${quality}`;
  const assumption = 'no conversation is much worse than these';
  if (sample.groups < GROUPS_FOR_A_PERCENTAGE) return `With only ${size}, this holds only if ${assumption}.`;
  if (sample.groups < LEAST_GROUPS) return `${sure}. With only ${size}, that holds only if ${assumption}.`;
  const assumes = status === 'ship' && sample.groups < GROUPS_WITHOUT_ASSUMPTION;
  return assumes ? `${sure}. With ${size}, that assumes ${assumption}.` : `${sure}, on ${size}.`;
}

function smallerButDearer({ rows, control }: MeasuredField): string[] {
  const bar = control.costUsd;
  if (!bar) return [];
  const [first, ...rest] = rows
    .filter((row) => row.errors === 0 && row.conversations === control.conversations)
    .filter((row) => (row.tokensSaved ?? 0) > 0 && (row.costUsd ?? 0) > bar)
    .sort((a, b) => (b.costUsd as number) - (a.costUsd as number));
  if (!first) return [];
  const cacheToBlame = first.prefixBreaks > 0 && (first.cachedPct ?? 0) < (control.cachedPct ?? 0);
  const others = rest.length ? ` The same goes for ${listed(rest.map((row) => row.strategy))}.` : '';
  return [
    `${first.strategy} sends ${percent((first.tokensSavedPct as number) / 100)} fewer tokens yet costs more than ` +
      `${control.strategy} (${dollars(first.costUsd as number)} against ${dollars(bar)})` +
      `${cacheToBlame ? ': it rewrites the start of the request, which breaks the prompt cache' : ''}.${others}`,
  ];
}

function leftOut({ rows, control }: MeasuredField): string[] {
  const unranked = rows.filter((row) => row !== control && row.unranked !== undefined);
  const groups = [...Map.groupBy(unranked, (row) => row.unranked)].map(
    ([why, group]) => `${listed(group.map((row) => row.strategy))} (${why})`,
  );
  return groups.length ? [`Not ranked: ${groups.join('; ')}.`] : [];
}

/** What became of the strategies that the verdict does not speak of. */
export function aboutOthers(field: MeasuredField): string[] {
  return [...smallerButDearer(field), ...leftOut(field)];
}

/** What a reader must know whatever the verdict. */
export function caveats({
  control,
  controlOverflowed,
  rows,
  quality,
  expense,
  look,
}: MeasuredField): string[] {
  const gated = rows.filter(
    (row) => row.failedGates.length > 0 && (row === control || row.unranked === undefined),
  );
  const sentences = [
    gated.length > 0 &&
      `Ruled out by a gate: ${listed(gated.map((row) => `${row.strategy} (${row.failedGates.join(', ')})`))}.`,
    control.invalidRequests > 0 &&
      `${control.strategy} ${controlOverflowed ? 'overflowed the context window' : 'made invalid requests'}, ` +
        'so it cannot be shipped and matching it is a low bar.',
    quality === 'retention' &&
      control.retention !== undefined &&
      'No model answered, so this rests on retention alone: whether the needed facts were sent.',
    look !== undefined &&
      `The model was asked ${look} of ${LOOKS} rounds of a sample; each row's own recall rests on its first probes only.`,
    expense === 'tokens' &&
      `Tokens stand in for cost, since ${control.costUsd === 0 ? 'the price is zero' : 'no price is known'}.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}
