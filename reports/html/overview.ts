import type { Conversation, FindingKind, ModelInfo, Results } from '../../harness/results/results.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import type { Analysis, Check, Row } from '../analysis/analysis.ts';
import { errorRoots } from '../overview/problems.ts';
import {
  type ComparisonRow,
  type ErrorGroup,
  type Overview,
  type PageModel,
  type PageRow,
  type Verdict,
  verdictOf,
} from './page-data.ts';

const MAX_LINES = 50;
const MAX_LINE_LENGTH = 2000;
/** Pairs grow with the square of the strategies; past this, only those with the control or the pick stay. */
const MAX_COMPARISONS = 2000;

const clip = (text: string, length = MAX_LINE_LENGTH): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

function clipLines(lines: readonly string[]): string[] {
  const shown = lines.slice(0, MAX_LINES).map((line) => clip(line));
  return lines.length > MAX_LINES ? [...shown, `… and ${lines.length - MAX_LINES} more.`] : shown;
}

function settingsOf({ name, use, options }: Results['strategies'][number]): string {
  const values = Object.entries(options).flatMap(([key, value]) =>
    value === undefined || value === null
      ? []
      : `${key}: ${clip(typeof value === 'string' ? value : JSON.stringify(value).replace(/"(\w+)":/g, '$1: '), 80)}`,
  );
  return [...(use === name ? [] : [use]), ...values].join(', ');
}

function pageRow(row: Row, results: Results, ofModel: readonly Conversation[]): PageRow {
  const verdicts: Partial<Record<Verdict, number>> = {};
  const findingKinds: Partial<Record<FindingKind, number>> = {};
  for (const { strategy, outcome, probes, findings } of ofModel) {
    if (strategy !== row.strategy) continue;
    for (const { kind } of findings) findingKinds[kind] = (findingKinds[kind] ?? 0) + 1;
    if (outcome.kind !== 'finished') continue;
    for (const verdict of probes.map(verdictOf)) verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
  }
  const strategy = results.strategies.find(({ name }) => name === row.strategy);
  return { ...row, settings: strategy ? settingsOf(strategy) : '', verdicts, findingKinds };
}

function pageModel({ name, id, contextWindow }: ModelInfo, results: Results, analysis: Analysis): PageModel {
  const conversations = results.conversations.filter(({ model }) => model === name);
  const rows = analysis.rows.filter(({ model }) => model === name);
  const recommendation = analysis.recommendations.find(({ model }) => model === name);
  const places = new Map(rows.map(({ strategy }, at) => [strategy, at]));
  const pairs = analysis.comparisons.filter(({ model }) => model === name);
  const leads = (strategy: string): boolean => strategy === CONTROL || strategy === recommendation?.strategy;
  const round = (rate: number): number => Number(rate.toFixed(5));
  return {
    name,
    id,
    contextWindow,
    answeredBy: [...new Set(conversations.flatMap(({ answeredBy }) => answeredBy))],
    recommendation,
    rows: rows.map((row) => pageRow(row, results, conversations)),
    comparisons: pairs
      .filter(({ first, second }) => pairs.length <= MAX_COMPARISONS || leads(first) || leads(second))
      .map(
        ({ first, second, difference: { value, low, high }, separated }): ComparisonRow => [
          places.get(first) as number,
          places.get(second) as number,
          round(value),
          round(low),
          round(high),
          separated ? 1 : 0,
        ],
      ),
  };
}

function errorGroups(conversations: readonly Conversation[]): ErrorGroup[] {
  return errorRoots(conversations)
    .slice(0, MAX_LINES)
    .map(({ count, conversation: { scenario, model, strategy }, failure }) => ({
      cause: failure.cause,
      message: clip(failure.message),
      place: `${scenario} · ${model} · ${strategy} · turn ${failure.turn}`,
      count,
    }));
}

function selectionNotes({ selection: { filtered, shard } }: Results): string[] {
  return [
    ...(shard ? [`This is shard ${shard.index} of ${shard.count}. Merge the shards before you decide.`] : []),
    ...(filtered ? ['A filter left out part of the suite.'] : []),
  ];
}

/** The part of the page that covers every conversation, however many there are. */
export function overviewOf(results: Results, analysis: Analysis, checks: readonly Check[]): Overview {
  return {
    mode: results.mode,
    control: CONTROL,
    margin: results.criteria.margin,
    scenarios: results.scenarios.length,
    conversations: results.conversations.length,
    models: results.models.map((model) => pageModel(model, results, analysis)),
    checks: checks.map((check) => ({ ...check, details: clipLines(check.details) })),
    errors: errorGroups(results.conversations),
    hints: clipLines([...selectionNotes(results), ...analysis.hints]),
    notes: clipLines(results.notices),
  };
}
