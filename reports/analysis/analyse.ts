import type { Conversation, Results } from '../../harness/results/results.ts';
import type { Sample } from '../../harness/statistics/clustered.ts';
import type { Analysis, Comparison, Recommendation, Row } from './analysis.ts';
import { type Labels, labelsOf } from './breakdowns.ts';
import { type Cell, cellOf } from './cell.ts';
import { groupBy } from './grouping.ts';
import { hintsOf } from './hints.ts';
import { frontierOf, measuresOf, whyUnranked } from './ranking.ts';
import { recommend } from './recommend.ts';
import { difference, rowOf } from './row.ts';
import { clustered, type Measure, slotsOf } from './scores.ts';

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

function analyseModel(
  results: Results,
  labels: Labels,
  model: string,
  conversations: readonly Conversation[],
): { rows: Row[]; comparisons: Comparison[]; recommendation: Recommendation } {
  const answered = results.mode !== 'dry-run';
  const slots = slotsOf(conversations);
  const played = groupBy(conversations, (conversation) => conversation.strategy);
  const cells = results.strategies.flatMap(({ name }) => {
    const own = played.get(name);
    return own ? cellOf(own, slots, answered) : [];
  });
  const isControl = ({ strategy }: Cell | Row): boolean => strategy === results.strategies[0]?.name;
  const controlCell = cells.find(isControl);

  const measured = cells.map((cell) => rowOf(cell, controlCell, labels, answered));
  const measuredControl = measured.find(isControl);
  const measures = measuresOf(measured, measuredControl);
  const judged = measured.map((row) => ({ ...row, unranked: whyUnranked(row, measuredControl, measures) }));
  const frontier = frontierOf(
    judged.filter((row) => row.unranked === undefined),
    measures,
  );
  const rows: Row[] = judged.map((row) => ({ ...row, onFrontier: frontier.has(row) }));

  const { quality } = measures;
  const comparisons = compare(cells, quality);
  const recommendation = recommend({
    ...measures,
    model,
    margin: results.criteria.margin,
    rows,
    comparisons,
    control: rows.find(isControl),
    controlOverflowed:
      controlCell?.findings.some(({ kind }) => kind === 'over-window' || kind === 'server-truncated') ??
      false,
    pairedSample: (row) =>
      clustered((cells[rows.indexOf(row)] as Cell).scores[quality], controlCell?.scores[quality]) as Sample,
  });
  return { rows, comparisons, recommendation };
}

/** Every figure that the reports and gates show, worked out once from the log. */
export function analyse(results: Results): Analysis {
  const labels = labelsOf(results.conversations);
  const models = [...groupBy(results.conversations, (conversation) => conversation.model)].map(
    ([model, conversations]) => analyseModel(results, labels, model, conversations),
  );
  return {
    rows: models.flatMap(({ rows }) => rows),
    recommendations: models.map(({ recommendation }) => recommendation),
    comparisons: models.flatMap(({ comparisons }) => comparisons),
    hints: hintsOf(results),
  };
}
