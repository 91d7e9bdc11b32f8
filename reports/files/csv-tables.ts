import {
  type Call,
  type Conversation,
  FINDING_KINDS,
  type Finding,
  type ProbeResult,
  type Results,
} from '../../harness/results/results.ts';
import type { Analysis, Breakdown, Row } from '../analysis/analysis.ts';
import { Usage } from '../analysis/usage.ts';
import { type Columns, csv, decimal } from './csv.ts';

type Figure = number | undefined;
const rate = (value: Figure): string | undefined => decimal(value, 6);
const pct = (value: Figure): string | undefined => decimal(value, 2);
const ms = (value: Figure): string | undefined => decimal(value, 2);
/** One cached token of the cheapest models costs a few billionths of a dollar. */
const usd = (value: Figure): string | undefined => decimal(value, 12);

export function summaryCsv({ rows, recommendations }: Analysis): Iterable<string> {
  const chosen = new Map(recommendations.map(({ model, strategy }) => [model, strategy]));
  const columns: Columns<Row> = {
    model: (row) => row.model,
    strategy: (row) => row.strategy,
    probes: (row) => row.probes,
    recall: (row) => rate(row.recall?.value),
    recall_low: (row) => rate(row.recall?.low),
    recall_high: (row) => rate(row.recall?.high),
    retention: (row) => rate(row.retention?.value),
    retention_high: (row) => rate(row.retentionHigh),
    input_tokens: (row) => row.inputTokens,
    output_tokens: (row) => row.outputTokens,
    overhead_tokens: (row) => row.overheadTokens,
    tokens_saved: (row) => row.tokensSaved,
    tokens_saved_pct: (row) => pct(row.tokensSavedPct),
    peak_input_tokens: (row) => row.peakInputTokens,
    cost_usd: (row) => usd(row.costUsd),
    latency_p50_ms: (row) => ms(row.latencyP50Ms),
    latency_p95_ms: (row) => ms(row.latencyP95Ms),
    estimated_pct: (row) => pct(row.estimatedPct),
    errors: (row) => row.errors,
    findings: (row) => row.findings,
    conversations: (row) => row.conversations,
    fired: (row) => row.fired,
    invalid_requests: (row) => row.invalidRequests,
    on_frontier: (row) => row.onFrontier,
    recommended: (row) => chosen.get(row.model) === row.strategy,
    retention_interval_low: (row) => rate(row.retention?.low),
    retention_interval_high: (row) => rate(row.retention?.high),
    recall_change: (row) => rate(row.recallVsControl?.value),
    recall_change_low: (row) => rate(row.recallVsControl?.low),
    recall_change_high: (row) => rate(row.recallVsControl?.high),
    retention_change: (row) => rate(row.retentionVsControl?.value),
    retention_change_low: (row) => rate(row.retentionVsControl?.low),
    retention_change_high: (row) => rate(row.retentionVsControl?.high),
    mean_f1: (row) => rate(row.meanF1),
    uncached_cost_usd: (row) => usd(row.uncachedCostUsd),
    cost_per_1000_usd: (row) => decimal(row.costPer1000Usd, 9),
    cached_pct: (row) => pct(row.cachedPct),
    prefix_breaks: (row) => row.prefixBreaks,
    untrimmable_pct: (row) => pct(row.untrimmablePct),
    peak_utilisation_pct: (row) => row.peakUtilisationPct?.toFixed(1),
    aside_tokens: (row) => row.asideTokens,
    aside_cost_usd: (row) => usd(row.asideCostUsd),
    first_token_p50_ms: (row) => ms(row.firstTokenP50Ms),
    not_applicable: (row) => row.notApplicable,
    not_ranked: (row) => row.unranked,
    savings_note: (row) => row.savingsNote,
  };
  return csv(columns, rows);
}

export function categoriesCsv({ rows }: Analysis): Iterable<string> {
  const columns: Columns<{ row: Row; part: Breakdown }> = {
    model: ({ row }) => row.model,
    strategy: ({ row }) => row.strategy,
    category: ({ part }) => part.label,
    probes: ({ part }) => part.probes,
    recall: ({ part }) => rate(part.recall),
    retention: ({ part }) => rate(part.retention),
  };
  return csv(
    columns,
    rows.flatMap((row) => row.byCategory.map((part) => ({ row, part }))),
  );
}

interface Within<Item> {
  readonly conversation: Conversation;
  readonly item: Item;
}

function* within<Item>(
  { conversations }: Results,
  itemsOf: (conversation: Conversation) => readonly Item[],
): Generator<Within<Item>> {
  for (const conversation of conversations) {
    for (const item of itemsOf(conversation)) yield { conversation, item };
  }
}

const NAMES: Columns<Within<unknown>> = {
  scenario: ({ conversation }) => conversation.scenario,
  model: ({ conversation }) => conversation.model,
  strategy: ({ conversation }) => conversation.strategy,
};
const REPEAT: Columns<Within<unknown>> = { repeat: ({ conversation }) => conversation.repeat };
const OUTCOME: Columns<Within<unknown>> = { outcome: ({ conversation }) => conversation.outcome.kind };

export function probesCsv(results: Results): Iterable<string> {
  const columns: Columns<Within<ProbeResult>> = {
    ...NAMES,
    ...REPEAT,
    turn: ({ item }) => item.turn,
    question: ({ item }) => item.question,
    expected: ({ item }) => item.expected,
    answer: ({ item }) => item.answer,
    recalled: ({ item }) => item.recalled,
    evidence: ({ item }) => item.evidence,
    lost_at_turn: ({ item }) => item.lostAtTurn,
    cause: ({ item }) => item.cause,
    category: ({ item }) => item.category,
    distance: ({ item }) => item.distance,
    reason: ({ item }) => item.reason,
    f1: ({ item }) => rate(item.f1),
    aside: ({ conversation, item }) =>
      item.call === undefined ? undefined : conversation.calls[item.call]?.aside === true,
    ...OUTCOME,
  };
  return csv(
    columns,
    within(results, ({ probes }) => probes),
  );
}

interface CallSoFar extends Within<Call> {
  /** Of its conversation, up to and including it. */
  readonly running: Usage;
}

function* callsSoFar({ conversations }: Results): Generator<CallSoFar> {
  for (const conversation of conversations) {
    const running = new Usage();
    for (const item of conversation.calls) {
      running.add(item);
      yield { conversation, item, running };
    }
  }
}

export function callsCsv(results: Results): Iterable<string> {
  const columns: Columns<CallSoFar> = {
    ...NAMES,
    ...REPEAT,
    turn: ({ item }) => item.turn,
    purpose: ({ item }) => item.purpose,
    messages: ({ item }) => item.messages,
    input_tokens: ({ item }) => item.inputTokens,
    cached_tokens: ({ item }) => item.cachedTokens,
    output_tokens: ({ item }) => item.outputTokens,
    cleared_tool_uses: ({ item }) => item.clearedToolUses,
    cleared_input_tokens: ({ item }) => item.clearedInputTokens,
    utilisation_pct: ({ item }) => item.utilisationPct?.toFixed(1),
    latency_ms: ({ item }) => ms(item.latencyMs),
    first_token_ms: ({ item }) => ms(item.firstTokenMs),
    cost_usd: ({ item }) => usd(item.costUsd),
    source: ({ item }) => item.source,
    strategy_ms: ({ item }) => decimal(item.strategyMs, 3),
    aside: ({ item }) => item.aside === true,
    called_model: ({ conversation, item }) => item.model ?? conversation.model,
    estimated: ({ item }) => item.estimated === true || item.source === 'estimate',
    user_messages: ({ item }) => item.userMessages,
    counted_tokens: ({ item }) => item.countedTokens,
    modelled_cached_tokens: ({ item }) => item.modelledCachedTokens,
    uncached_cost_usd: ({ item }) => usd(item.uncachedCostUsd),
    fired_at_tokens: ({ item }) => item.firedAtTokens,
    broke_prefix_at_turn: ({ conversation, item }) =>
      item.brokePrefixAt === undefined ? undefined : conversation.entries[item.brokePrefixAt]?.turn,
    cleared_thinking_turns: ({ item }) => item.clearedThinkingTurns,
    running_input_tokens: ({ running }) => running.input,
    running_output_tokens: ({ running }) => running.output,
    running_overhead_tokens: ({ running }) => running.overhead,
    running_cost_usd: ({ running }) => usd(running.costUsd),
    failure: ({ item }) => item.failure,
    ...OUTCOME,
  };
  return csv(columns, callsSoFar(results));
}

export function findingsCsv(results: Results): Iterable<string> {
  const columns: Columns<Within<Finding>> = {
    ...NAMES,
    turn: ({ item }) => item.turn,
    kind: ({ item }) => item.kind,
    detail: ({ item }) => item.detail,
    ...REPEAT,
    severity: ({ item }) => FINDING_KINDS[item.kind],
  };
  return csv(
    columns,
    within(results, ({ findings }) => findings),
  );
}
