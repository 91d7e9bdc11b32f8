import type { FindingKind, ModelInfo, Results } from '../../harness/results/results.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import type { Analysis, Check, Row } from '../analysis/analysis.ts';
import { isMiss } from '../analysis/scores.ts';
import type { AnyConversation, AnyResults } from '../analysis/totals.ts';
import { errorRoots } from '../overview/problems.ts';
import { clip, firstLines } from '../text/plain.ts';
import {
  type ErrorGroup,
  type Overview,
  outcomeOf,
  type PageModel,
  type PageRow,
  type ProbeOutcome,
} from './page-data.ts';

const USUAL_CACHE_MIN_TOKENS = 1024;
const MAX_LINES = 50;
const MAX_LINE_LENGTH = 2000;
/** Pairs grow with the square of the strategies; past this, only those with the control or the pick stay. */
const MAX_COMPARISONS = 2000;

const clipLines = (lines: readonly string[], rest: string): string[] =>
  firstLines(lines, MAX_LINES, rest).map((line) => clip(line, MAX_LINE_LENGTH));

function settingsOf({ name, use, options }: Results['strategies'][number]): string {
  const values = Object.entries(options).flatMap(([key, value]) =>
    value === undefined || value === null
      ? []
      : `${key}: ${clip(typeof value === 'string' ? value : JSON.stringify(value).replace(/"(\w+)":/g, '$1: '), 80)}`,
  );
  return [...(use === name ? [] : [use]), ...values].join(', ');
}

function pageModel(model: ModelInfo, results: AnyResults, analysis: Analysis): PageModel {
  const { name, id, contextWindow } = model;
  const conversations = results.conversations.filter((each) => each.model === name);
  const byStrategy = Map.groupBy(conversations, ({ strategy }) => strategy);
  const misses = new Set<ProbeOutcome>();
  const own = analysis.rows.filter((row) => row.model === name);
  // Logs that are priced at their own models have caches, although the row that stands for them names none.
  const usualMin = own.some(({ cachedPct }) => cachedPct) ? USUAL_CACHE_MIN_TOKENS : undefined;
  const minTokens = model.cache ? model.cache.minTokens : usualMin;

  function pageRow(row: Row): PageRow {
    const outcomes: Partial<Record<ProbeOutcome, number>> = {};
    const findingKinds: Partial<Record<FindingKind, number>> = {};
    for (const { outcome, probes, findings } of byStrategy.get(row.strategy) ?? []) {
      for (const { kind } of findings) findingKinds[kind] = (findingKinds[kind] ?? 0) + 1;
      for (const probe of outcome.kind === 'finished' ? probes : []) {
        const key = outcomeOf(probe);
        outcomes[key] = (outcomes[key] ?? 0) + 1;
        if (isMiss(probe)) misses.add(key);
      }
    }
    const strategy = results.strategies.find((each) => each.name === row.strategy);
    const cacheMinTokens = strategy?.cache === 'off' ? undefined : minTokens;
    return { ...row, settings: strategy ? settingsOf(strategy) : '', outcomes, findingKinds, cacheMinTokens };
  }

  const rows = own.map(pageRow);
  const recommendation = analysis.recommendations.find((each) => each.model === name);
  const pairs = analysis.comparisons.filter((pair) => pair.model === name);
  const leads = (strategy: string): boolean => strategy === CONTROL || strategy === recommendation?.strategy;
  return {
    name,
    id,
    contextWindow,
    answeredBy: [...new Set(conversations.flatMap(({ answeredBy }) => answeredBy))],
    recommendation,
    rows,
    misses: [...misses],
    comparisons: pairs.filter(
      ({ first, second }) => pairs.length <= MAX_COMPARISONS || leads(first) || leads(second),
    ),
  };
}

function errorGroups(conversations: readonly AnyConversation[]): ErrorGroup[] {
  return errorRoots(conversations)
    .slice(0, MAX_LINES)
    .map(({ count, conversation: { scenario, model, strategy }, failure }) => ({
      cause: failure.cause,
      message: clip(failure.message, MAX_LINE_LENGTH),
      place: `${scenario} · ${model} · ${strategy} · turn ${failure.turn}`,
      count,
    }));
}

/** The page lists the lost probes itself, so their lines are left out. */
function pageCheck(check: Check): Check {
  const others = check.details.slice(0, check.details.length - (check.regressions?.probes.length ?? 0));
  return { ...check, details: clipLines(others, 'junit.xml') };
}

function selectionNotes({ selection: { filtered, shard } }: AnyResults): string[] {
  return [
    ...(shard ? [`This is shard ${shard.index} of ${shard.count}. Merge the shards before you decide.`] : []),
    ...(filtered ? ['A filter left out part of the suite.'] : []),
  ];
}

export function overviewOf(results: AnyResults, analysis: Analysis, checks: readonly Check[]): Overview {
  return {
    mode: results.mode,
    control: CONTROL,
    margin: results.criteria.margin,
    scenarios: results.scenarios.length,
    conversations: results.conversations.length,
    models: results.models.map((model) => pageModel(model, results, analysis)),
    checks: checks.map(pageCheck),
    errors: errorGroups(results.conversations),
    hints: clipLines([...selectionNotes(results), ...analysis.hints], 'report.md'),
    notices: clipLines(results.notices, 'results.json'),
    note: results.note,
  };
}
