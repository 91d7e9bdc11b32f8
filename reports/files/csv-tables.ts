import {
  type Brief,
  type Call,
  type Conversation,
  FINDING_KINDS,
  type Finding,
  type ProbeResult,
  type Results,
} from '../../harness/results/results.ts';
import type { Analysis, Breakdown, Row } from '../analysis/analysis.ts';
import { Usage } from '../analysis/usage.ts';
import { COLUMNS, UNITS, type Unit } from '../overview/columns.ts';
import { type Columns, csv, decimal, header, rows } from './csv.ts';

const written =
  (unit: Unit) =>
  (value: number | undefined): number | string | undefined =>
    decimal(value, UNITS[unit].decimals);
const [rate, ms, usd] = [written('rate'), written('ms'), written('usd')];

export function summaryCsv({ rows }: Analysis): Iterable<string> {
  const readers = Object.entries(COLUMNS).map(([name, column]) => {
    const read: Columns<Row>[string] = (row) => {
      const value = column.value(row);
      return 'unit' in column && column.unit && typeof value === 'number'
        ? written(column.unit)(value)
        : value;
    };
    return [name, read] as const;
  });
  return csv(Object.fromEntries(readers), rows);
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

interface Within<Item, Each = Conversation> {
  readonly conversation: Each;
  readonly item: Item;
}

const NAMES: Columns<Within<unknown, Brief>> = {
  scenario: ({ conversation }) => conversation.scenario,
  model: ({ conversation }) => conversation.model,
  strategy: ({ conversation }) => conversation.strategy,
};
const REPEAT: Columns<Within<unknown, Brief>> = { repeat: ({ conversation }) => conversation.repeat };
const OUTCOME: Columns<Within<unknown, Brief>> = { outcome: ({ conversation }) => conversation.outcome.kind };

const PROBE_COLUMNS: Columns<Within<ProbeResult>> = {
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
  lost_from: ({ item }) => item.lostFrom,
  refetch_cost_usd: ({ item }) => usd(item.refetchCostUsd),
};

export const PROBES_HEADER = header(PROBE_COLUMNS);

export const probeRows = (conversation: Conversation): string =>
  rows(
    PROBE_COLUMNS,
    conversation.probes.map((item) => ({ conversation, item })),
  );

interface CallSoFar extends Within<Call> {
  /** Of its conversation, up to and including it, asides apart. */
  readonly running: Usage;
}

function* callsSoFar(conversation: Conversation): Generator<CallSoFar> {
  const running = new Usage();
  for (const item of conversation.calls) {
    if (!item.aside) running.add(item);
    yield { conversation, item, running };
  }
}

const CALL_COLUMNS: Columns<CallSoFar> = {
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
  logged_input_tokens: ({ item }) => item.loggedInputTokens,
  logged_cost_usd: ({ item }) => usd(item.loggedCostUsd),
};

export const CALLS_HEADER = header(CALL_COLUMNS);

export const callRows = (conversation: Conversation): string => rows(CALL_COLUMNS, callsSoFar(conversation));

export function findingsCsv({ conversations }: Results<Brief>): Iterable<string> {
  const columns: Columns<Within<Finding, Brief>> = {
    ...NAMES,
    turn: ({ item }) => item.turn,
    kind: ({ item }) => item.kind,
    detail: ({ item }) => item.detail,
    ...REPEAT,
    severity: ({ item }) => FINDING_KINDS[item.kind],
  };
  return csv(
    columns,
    conversations.flatMap((conversation) => conversation.findings.map((item) => ({ conversation, item }))),
  );
}
