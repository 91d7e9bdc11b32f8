import { FINDING_KINDS, type ProbeResult, type Source } from '../../harness/results/results.ts';
import { intervalOf, RATE } from '../../harness/statistics/clustered.ts';
import { pairedInterval, pairedSample } from '../../harness/statistics/paired.ts';
import { percentile } from '../../harness/statistics/percentile.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import type { Interval, Row } from './analysis.ts';
import { breakdowns, type Labels } from './breakdowns.ts';
import { type Cell, isFailedSummary, isRefusedRequest } from './cell.ts';
import { refetchCostOf, savingsOf } from './savings.ts';
import { clustered, type Measure, paired, rateOf } from './scores.ts';
import { asideUsageOf, totalsOf, usageOf } from './totals.ts';
import { Usage } from './usage.ts';

/** `first` less `second`, paired by probe. */
export function difference(first: Cell, second: Cell, measure: Measure): Interval | undefined {
  const sample = pairedSample(paired(first.scores[measure], second.scores[measure]));
  if (!sample) return undefined;
  // The control sends everything, so while it retains everything, no unseen scenario can favour a rival.
  const unbeatable =
    measure === 'retention' && second.strategy === CONTROL && clustered(second.scores[measure])?.mean === 1;
  const interval = pairedInterval(sample);
  return unbeatable ? { ...interval, high: Math.min(interval.high, 0) } : interval;
}

function mean(values: readonly number[]): number | undefined {
  return values.length ? values.reduce((sum, value) => sum + value, 0) / values.length : undefined;
}

function share(part: number, all: number): number | undefined {
  return all > 0 ? (100 * part) / all : undefined;
}

function quality(cell: Cell, control: Cell | undefined, probes: readonly ProbeResult[]): Partial<Row> {
  const rate = (measure: Measure): Interval | undefined => {
    const sample = clustered(cell.scores[measure]);
    return sample && intervalOf(sample, RATE);
  };
  const vsControl = (measure: Measure): Interval | undefined =>
    control && control !== cell ? difference(cell, control, measure) : undefined;
  return {
    recall: rate('recall'),
    abstention: rateOf(
      probes.filter((probe) => probe.abstention),
      'recall',
    ),
    recallWithAbstention: rateOf(probes, 'recall'),
    retention: rate('retention'),
    copiedTextRetention: rateOf(
      probes.filter(({ category }) => category === 'copied-text'),
      'retention',
    ),
    retentionHigh: mean(probes.flatMap(({ evidence }) => (evidence ? Number(evidence !== 'lost') : []))),
    meanF1: mean(probes.flatMap(({ f1 }) => f1 ?? [])),
    recallVsControl: vsControl('recall'),
    retentionVsControl: vsControl('retention'),
  };
}

/** Both sums cover the same requests, so that their difference is our error. */
function loggedCosts({ finished }: Cell): Partial<Row> {
  const logged = finished.flatMap((each) => totalsOf(each).logged ?? []);
  if (logged.length === 0) return {};
  return {
    loggedCostUsd: logged.reduce((sum, { costUsd }) => sum + costUsd, 0),
    modelledLoggedCostUsd: Usage.sum(logged.map(({ usage }) => usage)).costUsd,
  };
}

function expense({ finished }: Cell): Partial<Row> & Pick<Row, 'sources' | 'prefixBreaks'> {
  const usage = usageOf(finished);
  const asides = asideUsageOf(finished);
  const { prefixBreaks, costUsd } = usage;
  const callsFrom = (source: Source): number => usage.sources[source] + asides.sources[source];
  const sources = { live: callsFrom('live'), replay: callsFrom('replay'), estimate: callsFrom('estimate') };
  if (usage.billedCalls + asides.billedCalls === 0) return { sources, prefixBreaks };
  return {
    sources,
    prefixBreaks,
    inputTokens: usage.input,
    outputTokens: usage.output,
    overheadTokens: usage.overhead,
    peakInputTokens: usage.peakInput,
    peakUtilisationPct: usage.peakUtilisationPct,
    estimatedPct: share(usage.estimated, usage.total),
    untrimmablePct: share(usage.fixed, usage.counted),
    cachedPct: share(usage.modelledCached, usage.input),
    asideTokens: asides.total,
    asideCostUsd: asides.billedCalls === 0 && costUsd !== undefined ? 0 : asides.costUsd,
    costUsd,
    refetchCostUsd: costUsd === undefined ? undefined : refetchCostOf(finished),
    uncachedCostUsd: usage.uncachedCostUsd,
    costPer1000Usd: costUsd === undefined ? undefined : (1000 * costUsd) / finished.length,
  };
}

function latency({ finished }: Cell): Partial<Row> {
  const turns = finished.flatMap((each) => totalsOf(each).latenciesMs);
  const firstTokens = finished.flatMap((each) => totalsOf(each).firstTokensMs);
  return {
    latencyP50Ms: percentile(turns, 50),
    latencyP95Ms: percentile(turns, 95),
    firstTokenP50Ms: percentile(firstTokens, 50),
  };
}

/** A row as far as it can be told from its own conversations and the control's; ranking comes later. */
export function rowOf(cell: Cell, control: Cell | undefined, labels: Labels, answered: boolean): Row {
  const probes = cell.finished.flatMap((conversation) => conversation.probes);
  const reasons = cell.all.flatMap(({ outcome }) =>
    outcome.kind === 'not-applicable' ? outcome.reason : [],
  );
  const fired = cell.all.some((conversation) => conversation.fired);
  return {
    model: cell.model,
    strategy: cell.strategy,
    notApplicable: reasons.length === cell.all.length ? reasons[0] : undefined,
    skipped: reasons.length,
    conversations: cell.finished.length,
    errors: cell.all.length - cell.finished.length - reasons.length,
    findings: cell.findings.length,
    faults: cell.findings.filter(({ kind }) => !fired || kind !== 'never-fired').length,
    invalidRequests: cell.findings.filter(({ kind }) => FINDING_KINDS[kind] === 'invalid').length,
    refusedRequests: cell.findings.filter((finding) => isRefusedRequest(finding, answered)).length,
    failedSummaries: cell.findings.filter(isFailedSummary).length,
    failedGates: [],
    fired,
    probes: probes.length,
    ...quality(cell, control, probes),
    ...expense(cell),
    ...loggedCosts(cell),
    ...savingsOf(cell, control),
    ...latency(cell),
    ...breakdowns(probes, labels, answered),
    onFrontier: false,
  };
}
