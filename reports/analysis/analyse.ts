import { hasAnswers, type ModelInfo, type Results } from '../../harness/results/results.ts';
import { type Candidate, familyOf } from '../../harness/statistics/decide.ts';
import { confidenceWithin, type PairedCounts, pairedSample } from '../../harness/statistics/paired.ts';
import { failedGates } from '../gates.ts';
import type { Analysis, Comparison, Recommendation, Row } from './analysis.ts';
import { type Labels, labelsOf } from './breakdowns.ts';
import { type Cell, cellOf } from './cell.ts';
import { hintsOf } from './hints.ts';
import { frontierOf, hasUnknowns, type Measures, measuresOf, whyUnranked } from './ranking.ts';
import { recommend } from './recommend.ts';
import { difference, rowOf } from './row.ts';
import { pairedCosts } from './savings.ts';
import { type Measure, paired, slotsOf, unsampledIn } from './scores.ts';
import type { AnyConversation, AnyResults } from './totals.ts';

function compare(cells: readonly Cell[], measure: Measure): Comparison[] {
  return cells.flatMap((first, place) =>
    cells.slice(0, place).flatMap((second) => {
      const interval = difference(first, second, measure);
      if (!interval) return [];
      const separated = interval.low > 0 || interval.high < 0;
      return {
        model: first.model,
        first: first.strategy,
        second: second.strategy,
        difference: interval,
        separated,
      };
    }),
  );
}

type StrategyInfo = Results['strategies'][number];

function cacheOf({ cache }: StrategyInfo, model: ModelInfo | undefined): string | undefined {
  if (cache !== undefined || !model?.price) return cache;
  if (!model.cache) return 'off';
  const seconds = model.cache.lifetimeSeconds;
  return seconds % 3600 === 0
    ? `${seconds / 3600}h`
    : seconds % 60 === 0
      ? `${seconds / 60}m`
      : `${seconds}s`;
}

/** A strategy as the decision rule sees it: a few numbers for each group of scenarios. */
function candidateOf(
  entry: StrategyInfo,
  row: Row,
  cell: Cell,
  control: Cell,
  measures: Measures,
): Candidate {
  const counts = paired(cell.scores[measures.quality], control.scores[measures.quality]);
  const costs = pairedCosts(cell, control, measures.expense);
  return {
    name: entry.name,
    family: familyOf(entry),
    tokens: row.inputTokens ?? 0,
    groups: costs.map((cost, group) => ({ ...cost, ...(counts[group] as PairedCounts) })),
  };
}

function analyseModel(
  results: AnyResults,
  labels: Labels,
  model: string,
  conversations: readonly AnyConversation[],
): { rows: Row[]; comparisons: Comparison[]; recommendation: Recommendation } {
  const answered = hasAnswers(results);
  const slots = slotsOf(conversations, results.scenarios);
  const played = Map.groupBy(conversations, (conversation) => conversation.strategy);
  const cells = results.strategies.flatMap(({ name }) => {
    const own = played.get(name);
    return own ? cellOf(own, slots, answered) : [];
  });
  const isControl = ({ strategy }: Cell | Row): boolean => strategy === results.strategies[0]?.name;
  const controlCell = cells.find(isControl);

  const measured = cells.map((cell) => rowOf(cell, controlCell, labels, answered));
  const measuredControl = measured.find(isControl);
  const measures = measuresOf(measured, measuredControl);
  const { margin } = results.criteria;
  const entries = new Map(results.strategies.map((entry) => [entry.name, entry]));
  const info = results.models.find(({ name }) => name === model);
  const candidates = new Map<string, Candidate>();
  const judged = measured.map((row, place): Row => {
    const entry = entries.get(row.strategy) as StrategyInfo;
    const candidate =
      controlCell && !isControl(row)
        ? candidateOf(entry, row, cells[place] as Cell, controlCell, measures)
        : undefined;
    const unproven = measures.quality === 'retention' && results.criteria.unproven?.includes(row.strategy);
    if (candidate) candidates.set(row.strategy, { ...candidate, unproven });
    const sample = candidate && pairedSample(candidate.groups);
    return {
      ...row,
      cache: cacheOf(entry, info),
      unranked: whyUnranked(row, measuredControl, measures, entry.cache !== undefined),
      failedGates: failedGates(row, measuredControl, results),
      probesLost: sample?.lost,
      probesGained: sample?.gained,
      confidence: sample && confidenceWithin(sample, margin),
    };
  });
  const frontier = frontierOf(
    judged.filter((row) => row.unranked === undefined),
    measures,
  );
  const controlScores = controlCell?.scores[measures.quality];
  const recommendation = recommend({
    ...measures,
    model,
    margin,
    look: results.look,
    ask: results.ask,
    unsampled: results.look === undefined ? 0 : unsampledIn(controlCell?.finished ?? []),
    rows: judged,
    candidates,
    control: judged.find(isControl),
    controlOverflowed:
      controlCell?.findings.some(({ kind }) => kind === 'over-window' || kind === 'server-truncated') ??
      false,
    groups: controlScores
      ? paired(controlScores, controlScores).filter(({ probes }) => probes > 0).length
      : 0,
    unit: slots.ends.length < slots.starts.size ? 'group' : 'scenario',
  });
  const { verdict, strategy } = recommendation;
  const rows = judged.map((row) => ({
    ...row,
    // The rule takes unknown evidence as lost, to be safe. A table must not show that as a count.
    ...(row.strategy !== strategy &&
      hasUnknowns(row, measures) && { probesLost: undefined, confidence: undefined }),
    onFrontier: frontier.has(row),
    verdict: verdict !== 'none' && row.strategy === strategy ? verdict : undefined,
  }));
  return { rows, comparisons: compare(cells, measures.quality), recommendation };
}

/** Every figure that the reports and gates show, worked out once from the log. */
export function analyse(results: AnyResults): Analysis {
  const labels = labelsOf(results.conversations);
  const models = [...Map.groupBy(results.conversations, (conversation) => conversation.model)].map(
    ([model, conversations]) => analyseModel(results, labels, model, conversations),
  );
  return {
    rows: models.flatMap(({ rows }) => rows),
    recommendations: models.map(({ recommendation }) => recommendation),
    comparisons: models.flatMap(({ comparisons }) => comparisons),
    hints: hintsOf(results),
  };
}
