import type { ErrorCause } from '../errors/errors.ts';
import type { JsonObject, Message, ProviderName } from '../messages/message.ts';
import type { CacheSetting, Price } from '../providers/model.ts';

export type Mode = 'replay' | 'record' | 'dry-run';
/** What a recording asks the model for. */
export const ASK = ['all', 'until-settled', 'summaries'] as const;
export type Ask = (typeof ASK)[number];
export type Source = 'live' | 'replay' | 'estimate';
export type Purpose = 'reply' | 'strategy' | 'judge';
export type EvidenceState = 'verbatim' | 'carried' | 'lost' | 'unknown';
export type Cause =
  'strategy' | 'model' | 'both' | 'changed-context' | 'refused' | 'guess' | 'cut-off' | 'unknown';
/** `invalid` kinds make a request that a provider refuses or that cannot do its job. */
export const FINDING_KINDS = {
  'orphan-tool-result': 'invalid',
  'unanswered-tool-call': 'invalid',
  'system-prompt-lost': 'invalid',
  'question-lost': 'invalid',
  'reasoning-damaged': 'invalid',
  'over-window': 'invalid',
  'request-rejected': 'invalid',
  'server-truncated': 'invalid',
  'ends-with-assistant': 'invalid',
  'bad-text': 'invalid',
  'summary-refused': 'hollow',
  'summary-failed': 'hollow',
  'summary-empty': 'hollow',
  'summary-cut-off': 'hollow',
  'summary-missed-task': 'hollow',
  'history-discarded': 'hollow',
  'role-order': 'warning',
  'over-budget': 'warning',
  'no-progress': 'warning',
  'never-fired': 'warning',
  'step-cap': 'warning',
  'prompt-differs': 'warning',
} as const;

export type FindingKind = keyof typeof FINDING_KINDS;

export interface Finding {
  /** The first turn at which it was seen; missing for one about the whole conversation. */
  readonly turn?: number;
  readonly kind: FindingKind;
  readonly detail: string;
  /** The call that shows it: a summariser's for a hollow summary, otherwise the request's. */
  readonly call?: number;
}

/** A message of one conversation. Other records point to it by its place in `Conversation.entries`. */
export interface Entry {
  readonly message: Message;
  readonly turn: number;
  readonly tokens: number;
  /**
   * `script`, `model` and `placeholder` (a reply that was not asked for) make up the history.
   * `strategy`: put into a request by the strategy or the server. `side`: part of a strategy's or judge's call.
   */
  readonly origin: 'script' | 'model' | 'placeholder' | 'strategy' | 'side';
  /** It exists only on a fork. */
  readonly aside?: true;
  /** The entry of which this is an edited or cleared copy. */
  readonly edits?: number;
  /** For a summary: the entries that left when it came, earlier summaries included. */
  readonly covers?: readonly number[];
}

/** What the model saw, stored as a change so that the log stays linear; see `readRequests`. */
export interface RequestRanges {
  /** How many messages it shares with the start of the last `reply` request outside any aside. */
  readonly keep: number;
  /** The rest, as first entry and count, in pairs. */
  readonly add: readonly number[];
}

export interface Call {
  readonly turn: number;
  readonly purpose: Purpose;
  /** Made only for an aside. */
  readonly aside?: true;
  /** The model that was called, where it is not the conversation's. */
  readonly model?: string;
  readonly source: Source;
  /** After any server-side edits. */
  readonly request: RequestRanges;
  /** The entry that holds the reply. */
  readonly reply?: number;
  readonly messages: number;
  readonly userMessages: number;
  /** Missing, like the costs, only for a strategy's call that failed and so was not billed, or an unknown. */
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  /** No provider reported the tokens. */
  readonly estimated?: true;
  /** Our own count of the request. */
  readonly countedTokens: number;
  /** The part of `countedTokens` that no strategy can trim: system prompt, tools and question. */
  readonly fixedTokens: number;
  /** The provider's figure. */
  readonly cachedTokens?: number;
  /** What the cache would serve if this conversation ran alone; `costUsd` rests on it. */
  readonly modelledCachedTokens: number;
  /** The first entry of the request before that this one drops or rewrites. */
  readonly brokePrefixAt?: number;
  /** Our count of what the strategy was given, on requests where it acted. */
  readonly firedAtTokens?: number;
  readonly clearedToolUses?: number;
  readonly clearedThinkingTurns?: number;
  readonly clearedInputTokens?: number;
  readonly utilisationPct?: number;
  readonly latencyMs?: number;
  readonly firstTokenMs?: number;
  readonly strategyMs?: number;
  readonly costUsd?: number;
  readonly uncachedCostUsd?: number;
  /** The log's own figure for this step; and, on the control alone, what that request was charged. */
  readonly loggedInputTokens?: number;
  readonly loggedCostUsd?: number;
  /** The provider's words, for a failure that is a result. */
  readonly failure?: string;
}

export interface TurnResult {
  readonly turn: number;
  readonly aside?: true;
  readonly hidden?: true;
  /** Entries. */
  readonly question?: number;
  readonly reply?: number;
  /** Its calls are `calls[firstCall]` up to the next turn's first. */
  readonly firstCall: number;
  /** As a user waits, the strategy's calls included. Missing unless the model really replied. */
  readonly latencyMs?: number;
}

export interface ProbeResult {
  readonly turn: number;
  readonly question: string;
  readonly expected: string;
  /** The texts that a right answer holds, for a report to highlight. Default: `expected` itself. */
  readonly wanted?: readonly string[];
  readonly category?: string;
  /** The call whose request the answer came from. */
  readonly call?: number;
  /** Missing, with `recalled`, `reason` and `cause`, where no model was asked. */
  readonly answer?: string;
  readonly recalled?: boolean;
  readonly reason?: string;
  readonly f1?: number;
  /** Missing for a probe that has no evidence. */
  readonly evidence?: EvidenceState;
  readonly evidenceEntries: readonly number[];
  readonly lostAtTurn?: number;
  /** Turns from the oldest evidence that is needed to the question. */
  readonly distance?: number;
  readonly cause?: Cause;
  /** No request up to this probe's differed from the control's. */
  readonly sameAsControl?: true;
  /**
   * In a run that asks until it is settled. `tied`: not asked, as its request is the control's. `differs`: asked
   * because it is not. Both count against the control, and neither toward a row's own recall.
   */
  readonly sampled?: 'tied' | 'differs';
  /** The right answer is to say that it is not known. */
  readonly abstention?: true;
  /** For a lost step: `user` if it lost something that only the user said, `tool` if tools could give it all again. */
  readonly lostFrom?: 'user' | 'tool';
  /** One more request at that point, and writing the lost results again. */
  readonly refetchCostUsd?: number;
}

export type ConversationOutcome =
  | { readonly kind: 'finished' }
  | { readonly kind: 'not-applicable'; readonly reason: string }
  | {
      readonly kind: 'error';
      readonly cause: ErrorCause;
      readonly turn: number;
      readonly message: string;
      /** Equal for errors with the same root. */
      readonly group?: string;
    };

/** One scenario played once with one model and one strategy. After an error it holds what came before. */
export interface Conversation {
  readonly scenario: string;
  readonly model: string;
  readonly strategy: string;
  /** From 1. */
  readonly repeat: number;
  readonly outcome: ConversationOutcome;
  /** The strategy changed at least one request. */
  readonly fired: boolean;
  /** Why its tokens and cost cannot be compared with the control's. */
  readonly unmeasured?: string;
  /** A digest of the recordings that it used; missing if it used none. */
  readonly recordings?: string;
  /** The models that the provider says replied. */
  readonly answeredBy: readonly string[];
  readonly entries: readonly Entry[];
  readonly calls: readonly Call[];
  readonly turns: readonly TurnResult[];
  readonly probes: readonly ProbeResult[];
  readonly findings: readonly Finding[];
}

/** A conversation without the three lists that make it large. */
export type Brief = Omit<Conversation, 'entries' | 'calls' | 'turns'>;

export interface Gate {
  readonly strategy: string;
  /** Default: every model. */
  readonly model?: string;
  readonly minRecall?: number;
  readonly minRetention?: number;
  readonly minTokensSavedPct?: number;
  readonly maxCostUsd?: number;
  readonly maxLatencyP95Ms?: number;
  readonly maxFindings?: number;
}

/** A provider's speed varies from day to day by far more than a token count does. */
export const DEFAULT_LATENCY_TOLERANCE = 0.25;

/** How the suite wants its results judged. */
export interface Criteria {
  /** The loss of recall against the control that is acceptable, 0 to 1. */
  readonly margin: number;
  /** Strategies that a wider search did not prove. On retention alone, they are at most a best bet. */
  readonly unproven?: readonly string[];
  /** The rise in tokens or cost over a baseline that is acceptable, 0 to 1. */
  readonly tolerance: number;
  /** The same for latency. Default: `DEFAULT_LATENCY_TOLERANCE`. */
  readonly latencyTolerance?: number;
  readonly gates: readonly Gate[];
}

export interface ModelInfo {
  readonly name: string;
  readonly id: string;
  readonly provider: ProviderName;
  readonly contextWindow?: number;
  readonly price?: Price;
  readonly cache: CacheSetting | false;
}

export interface Selection {
  /** A filter left out part of the suite. */
  readonly filtered: boolean;
  /** The names that a filter or a `sample` kept out of the run, which a baseline does not miss. */
  readonly leftOut?: Readonly<Record<'scenario' | 'model' | 'strategy', readonly string[]>>;
  readonly shard?: {
    readonly index: number;
    readonly count: number;
    /** Equal for the shards of one run. */
    readonly suiteDigest: string;
    /** The scenarios of all shards, in order. */
    readonly scenarios: readonly string[];
  };
}

/** The one log that reports, gates and merges read. */
export interface Results<Each extends Brief = Conversation> {
  readonly mode: Mode;
  /** Default: `all`. */
  readonly ask?: Ask;
  /** For `until-settled`: how many of its four rounds were asked. */
  readonly look?: number;
  readonly criteria: Criteria;
  readonly selection: Selection;
  readonly models: readonly ModelInfo[];
  /** The control comes first. */
  readonly strategies: readonly {
    readonly name: string;
    readonly use: string;
    readonly options: JsonObject;
    /** The entry's own cache policy: `off` or a lifetime. */
    readonly cache?: string;
  }[];
  readonly scenarios: readonly {
    readonly name: string;
    readonly tags: readonly string[];
    readonly group?: string;
  }[];
  /** Ordered by scenario, model, strategy and repeat. */
  readonly conversations: readonly Each[];
  readonly notices: readonly string[];
  /** The suite's own words to its readers, shown beside the verdict. */
  readonly note?: string;
}

/** Whether a model was asked the probes. */
export const hasAnswers = ({ mode, ask }: Pick<Results, 'mode' | 'ask'>): boolean =>
  mode !== 'dry-run' && ask !== 'summaries';
