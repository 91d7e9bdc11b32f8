import { Findings } from '../findings/findings.ts';
import { TruncationWatch } from '../findings/truncation.ts';
import type { Model } from '../providers/model.ts';
import type { Conversation, ConversationOutcome, ProbeResult, TurnResult } from '../results/results.ts';
import type { Plan } from '../run/plan.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { CONTROL, type CountTokens, type ModelCall, type Strategy } from '../strategy/strategy.ts';
import { type AskRecorder, Caller } from './caller.ts';
import { Ledger, type LedgerEntry } from './ledger.ts';
import { RequestLane } from './request-lane.ts';
import type { OpenCall } from './to-call.ts';

/** What one conversation is played with. */
export interface CellSetup {
  readonly scenario: Scenario;
  readonly model: Model;
  readonly strategy: Strategy;
  readonly repeat: number;
  readonly plan: Pick<Plan, 'judge' | 'namedModels' | 'replyTokens' | 'turnGapSeconds'>;
  readonly countTokens: CountTokens;
  readonly toolTokens: number;
  /** Missing in a dry run. */
  readonly ask: AskRecorder | undefined;
  /** The model that a strategy's call names. */
  readonly modelFor: (call: ModelCall, own: Model) => Model;
  /** The model runs on a server of the user's own, which may cut prompts silently. */
  readonly selfHosted: boolean;
  /** Called before each turn; throws if the run is to stop. */
  readonly beforeTurn: () => Promise<void> | undefined;
}

/** One conversation under way: its setup, and all that has been logged of it. */
export interface Cell extends CellSetup {
  readonly ledger: Ledger;
  readonly caller: Caller;
  readonly lane: RequestLane;
  /** For the strategy's and the judge's calls, by purpose and model. */
  readonly sideLanes: Map<string, RequestLane>;
  /** The strategy's calls by key, so that asides forked at one point count a shared one once. */
  readonly strategyCalls: Map<string, OpenCall>;
  readonly strategyCache: Map<unknown, unknown>;
  /** The summary that each server-side compaction left, by the id of the reply that holds it. */
  readonly compactions: Map<string, LedgerEntry>;
  readonly truncation: TruncationWatch;
  readonly findings: Findings;
  readonly calls: OpenCall[];
  readonly turns: TurnResult[];
  readonly probes: ProbeResult[];
  /** An agent's requests have tools of their own. */
  toolTokens: number;
  /** The turn under way, for an error to name. */
  turn: number;
  fired: boolean;
  unmeasured: string | undefined;
}

export function openCell(setup: CellSetup): Cell {
  const ledger = new Ledger(setup.countTokens);
  return {
    ...setup,
    ledger,
    caller: new Caller(setup.ask, setup.repeat),
    lane: new RequestLane(ledger, setup.model.cache),
    sideLanes: new Map(),
    strategyCalls: new Map(),
    strategyCache: new Map(),
    compactions: new Map(),
    truncation: new TruncationWatch(),
    findings: new Findings(),
    calls: [],
    turns: [],
    probes: [],
    turn: 1,
    fired: false,
    unmeasured: undefined,
  };
}

export function closeCell(cell: Cell, outcome: ConversationOutcome): Conversation {
  const { scenario, model, strategy, repeat, fired, unmeasured, caller, findings } = cell;
  if (outcome.kind === 'finished' && !fired && !unmeasured && strategy.use !== CONTROL) {
    findings.add(
      'never-fired',
      undefined,
      'the strategy changed no request, so this conversation does not test it',
    );
  }
  return {
    scenario: scenario.name,
    model: model.name,
    strategy: strategy.name,
    repeat,
    outcome,
    fired,
    unmeasured,
    recordings: caller.recordings,
    answeredBy: [...caller.answeredBy],
    entries: cell.ledger.toEntries(),
    calls: cell.calls,
    turns: cell.turns,
    probes: cell.probes,
    findings: findings.list,
  };
}
