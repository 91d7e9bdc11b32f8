import { clustersNeeded, type Sample } from '../../harness/statistics/clustered.ts';
import { counted, percent, points } from '../text/figures.ts';
import { listed } from '../text/plain.ts';
import type { Interval, Recommendation, Row } from './analysis.ts';
import { caveats, type Field, hangsOnUnknown, tradeOff, USELESS_CONTROL } from './explain.ts';
import { expenseOf } from './ranking.ts';

type Decision = Pick<Recommendation, 'verdict' | 'strategy' | 'headline' | 'reasons' | 'probesNeeded'>;

/** A strategy that is sound and cheaper than the control. */
interface Candidate {
  readonly row: Row;
  readonly change: Interval;
}

/** Sums of the same prices in another order differ by less than this share. */
const ROUNDING = 1e-9;
const TRADE_OFFS_SHOWN = 3;

function noRecommendation(why: string, reasons: readonly string[] = []): Decision {
  return { verdict: 'none', headline: `No recommendation: ${why}.`, reasons };
}

/** Two significant digits, rounded up: the figure is a projection. */
function roughly(count: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(count)) - 1);
  return Math.ceil(count / step) * step;
}

function evidenceNeeded(name: string, sample: Sample, margin: number): { sentence: string; probes?: number } {
  const toSettle = clustersNeeded(sample, -margin);
  if (toSettle === undefined) {
    return {
      sentence: `The loss seen for ${name} is at the margin itself, so no number of probes would settle it: change \`margin\`.`,
    };
  }
  // A few misses soon condemn one strategy, but the run should be large enough to pass a flawless one.
  const toPass = sample.mean < -margin ? clustersNeeded({ ...sample, mean: 0, spread: 0 }, -margin) : 0;
  const scenarios = roughly(Math.max(toSettle, toPass ?? 0));
  const probes = roughly(Math.ceil((scenarios * sample.count) / sample.clusters));
  return {
    probes,
    sentence:
      `About ${counted(probes, 'probe')} in ${counted(scenarios, 'scenario')} are needed to judge ${name} ` +
      `at a margin of ${points(margin)}; this run has ${counted(sample.count, 'probe')} in ` +
      `${counted(sample.clusters, 'scenario')}. They must come from more scenarios, as the probes and ` +
      'repeats of one scenario tend to pass or fail together.',
  };
}

function tooFew(field: Field, control: Row, open: readonly Candidate[], all: readonly Candidate[]): Decision {
  const { margin } = field;
  const byQuality = open.toSorted((a, b) => b.change.value - a.change.value);
  const hope = open.find(({ change }) => change.value > -margin + ROUNDING) ?? (byQuality[0] as Candidate);
  const needed = evidenceNeeded(hope.row.strategy, field.pairedSample(hope.row), margin);
  const others = all.filter((other) => other !== hope);
  const shown = [hope, ...others.toSorted((a, b) => Number(b.row.onFrontier) - Number(a.row.onFrontier))];
  return {
    verdict: 'too-few-probes',
    headline: `No winner yet: too few probes to tell${needed.probes ? `; about ${counted(needed.probes, 'is', 'are')} needed` : ''}.`,
    reasons: [
      ...shown.slice(0, TRADE_OFFS_SHOWN).map(({ row, change }) => tradeOff(field, control, row, change)),
      ...(hope.change.value < -margin && !field.rows.some((row) => hangsOnUnknown(field, row))
        ? [`On these probes, every sound, cheaper strategy lost more than the margin.`]
        : []),
      needed.sentence,
    ],
    probesNeeded: needed.probes,
  };
}

function ship(
  field: Field,
  control: Row,
  { row, change }: Candidate,
  cheaper: readonly Candidate[],
): Decision {
  const { margin, quality } = field;
  const names = (proven: boolean): string[] =>
    cheaper.filter((other) => other.change.high < -margin === proven).map((other) => other.row.strategy);
  const [worse, unproven] = [names(true), names(false)];
  return {
    verdict: 'ship',
    strategy: row.strategy,
    headline: `Ship ${row.strategy}: the cheapest strategy shown to keep ${quality} within ${points(margin)} of ${control.strategy}.`,
    reasons: [
      tradeOff(field, control, row, change),
      ...(worse.length ? [`Cheaper, but shown to lose more than the margin: ${listed(worse)}.`] : []),
      ...(unproven.length ? [`Cheaper, but not shown to be within the margin: ${listed(unproven)}.`] : []),
    ],
  };
}

/** The trade-offs of the candidates that lose least. */
function closest(field: Field, control: Row, candidates: readonly Candidate[]): string[] {
  const best = candidates.toSorted((a, b) => b.change.value - a.change.value).slice(0, TRADE_OFFS_SHOWN);
  return best.map(({ row, change }) => tradeOff(field, control, row, change));
}

function keep(field: Field, control: Row, candidates: readonly Candidate[]): Decision {
  const { margin, quality, expense } = field;
  const reasons = closest(field, control, candidates);
  if (control.invalidRequests > 0) {
    return noRecommendation(
      `${control.strategy} made invalid requests, and no strategy can replace it`,
      reasons,
    );
  }
  const why = candidates.length
    ? `every sound, cheaper strategy loses more than ${points(margin)} of ${quality}`
    : `no sound strategy ${expense === 'cost' ? 'costs less' : 'uses fewer tokens'}`;
  return {
    verdict: 'keep-control',
    strategy: control.strategy,
    headline: `Keep ${control.strategy}: ${why}.`,
    reasons,
  };
}

function decide(field: Field): Decision {
  const { control, rows, margin, quality } = field;
  if (!control || control.errors > 0)
    return noRecommendation('the control did not finish every conversation');
  const others = rows.filter((row) => row !== control && row.notApplicable === undefined);
  if (others.length === 0)
    return noRecommendation(`there is no strategy to compare with ${control.strategy}`);
  if (others.every((row) => row.errors > 0 || row.tokensSaved === undefined)) {
    return noRecommendation('no strategy could be measured in full');
  }

  const expense = (row: Row): number => expenseOf(row, field) as number;
  const cheaper = others
    .filter((row) => row.unranked === undefined && expense(row) < expense(control) * (1 - ROUNDING))
    .sort((a, b) => expense(a) - expense(b) || (b[quality]?.value ?? 0) - (a[quality]?.value ?? 0));
  const judged = cheaper.filter((row) => !hangsOnUnknown(field, row));
  const candidates = judged.flatMap((row) => {
    const change = quality === 'recall' ? row.recallVsControl : row.retentionVsControl;
    return change ? { row, change } : [];
  });
  const controlQuality = control[quality]?.value;
  if (controlQuality === undefined || (judged.length > 0 && candidates.length === 0)) {
    return {
      verdict: 'too-few-probes',
      headline: `No winner yet: too few probes to tell; none measures ${quality}.`,
      reasons: [
        ...cheaper.slice(0, TRADE_OFFS_SHOWN).map((row) => tradeOff(field, control, row)),
        'Add turns with `expect` that ask for something said earlier.',
      ],
    };
  }

  const winner = candidates.find(({ change }) => change.low >= -margin);
  const open = candidates.filter(({ change }) => change.high >= -margin);
  if (!winner && open.length > 0) return tooFew(field, control, open, candidates);
  if (controlQuality < USELESS_CONTROL) {
    return noRecommendation(
      `the ${quality} of ${control.strategy} itself is only ${percent(controlQuality)}`,
    );
  }
  if (!winner && judged.length < cheaper.length) {
    return noRecommendation(
      'the retention of a cheaper strategy is unknown',
      closest(field, control, candidates),
    );
  }
  if (!winner) return keep(field, control, candidates);
  return ship(
    field,
    control,
    winner,
    candidates.filter(({ row }) => expense(row) < expense(winner.row)),
  );
}

/** The cheapest sound strategy that is shown to lose no more than the margin, or why there is none. */
export function recommend(field: Field): Recommendation {
  const decision = decide(field);
  const { model, quality, expense } = field;
  return {
    model,
    quality,
    expense,
    ...decision,
    reasons: [...decision.reasons, ...caveats(field, decision.strategy)],
  };
}
