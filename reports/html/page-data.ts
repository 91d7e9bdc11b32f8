import type { Role } from '../../harness/messages/message.ts';
import type {
  Cause,
  ConversationOutcome,
  Entry,
  ErrorCause,
  EvidenceState,
  FindingKind,
  Mode,
  ModelInfo,
  ProbeResult,
  Purpose,
  Source,
} from '../../harness/results/results.ts';
import type { Check, Recommendation, Row } from '../analysis/analysis.ts';

/** A whole text, or the pieces of a cut one with the number of characters left out at each gap. */
export type Text = string | readonly (string | number)[];
/** A place in `PageData.texts`. */
export type TextId = number;
/** In JSON an absent item of a row is `null`, and those at its end are left off. */
type Maybe<T> = T | null | undefined;

export const ROLES: readonly Role[] = ['system', 'user', 'assistant', 'tool'];
export const ORIGINS: readonly Entry['origin'][] = ['script', 'model', 'placeholder', 'strategy', 'side'];
export const PURPOSES: readonly Purpose[] = ['reply', 'strategy', 'judge'];
export const SOURCES: readonly Source[] = ['live', 'replay', 'estimate'];

export type EntryRow = readonly [
  text: TextId,
  role: number,
  origin: number,
  turn: number,
  tokens: number,
  aside?: Maybe<1>,
  edits?: Maybe<number>,
  toolName?: Maybe<TextId>,
  covers?: Maybe<readonly number[]>,
];

export type CallRow = readonly [
  turn: number,
  purpose: number,
  source: number,
  keep: number,
  add: readonly number[],
  tokens: number,
  reply?: Maybe<number>,
  brokePrefixAt?: Maybe<number>,
  firedAtTokens?: Maybe<number>,
  aside?: Maybe<1>,
  failure?: Maybe<TextId>,
];

export type ProbeRow = readonly [
  turn: number,
  question: TextId,
  expected: TextId,
  evidenceEntries: readonly number[],
  call?: Maybe<number>,
  evidence?: Maybe<EvidenceState>,
  lostAtTurn?: Maybe<number>,
  answer?: Maybe<TextId>,
  recalled?: Maybe<boolean>,
  reason?: Maybe<TextId>,
  cause?: Maybe<Cause>,
];

export type FindingRow = readonly [kind: FindingKind, detail: TextId, turn?: Maybe<number>];

export interface PageConversation {
  /** Its place in `Results.conversations`. */
  readonly id: number;
  readonly scenario: string;
  readonly model: string;
  readonly strategy: string;
  readonly repeat: number;
  /** Missing if it finished. */
  readonly outcome?: Exclude<ConversationOutcome, { kind: 'finished' }>;
  readonly entries: readonly EntryRow[];
  readonly calls: readonly CallRow[];
  readonly probes: readonly ProbeRow[];
  readonly findings: readonly FindingRow[];
}

/** A probe's cause; or, where it has none, how it ended. `lost`, `kept` and `unsure` mean that no model was asked. */
export type Verdict = Cause | 'recalled' | 'lost' | 'kept' | 'unsure';

export function verdictOf(probe: Pick<ProbeResult, 'recalled' | 'cause' | 'evidence'>): Verdict {
  if (probe.recalled) return probe.cause === 'guess' ? 'guess' : 'recalled';
  if (probe.recalled === false) return probe.cause ?? 'unknown';
  if (probe.evidence === 'lost') return 'lost';
  return probe.evidence === 'verbatim' || probe.evidence === 'carried' ? 'kept' : 'unsure';
}

export const MISSES: readonly Verdict[] = ['strategy', 'lost', 'model', 'cut-off', 'unknown'];

/** A row of the table, with counts over all of its conversations, in the page or not. */
export interface PageRow extends Row {
  readonly settings: string;
  readonly verdicts: Readonly<Partial<Record<Verdict, number>>>;
  readonly findingKinds: Readonly<Partial<Record<FindingKind, number>>>;
}

/** `first` less `second`, both places in the model's rows. */
export type ComparisonRow = readonly [
  first: number,
  second: number,
  value: number,
  low: number,
  high: number,
  separated: 0 | 1,
];

export interface PageModel extends Pick<ModelInfo, 'name' | 'id' | 'contextWindow'> {
  readonly answeredBy: readonly string[];
  readonly recommendation?: Recommendation;
  readonly rows: readonly PageRow[];
  readonly comparisons: readonly ComparisonRow[];
}

export interface ErrorGroup {
  readonly cause: ErrorCause;
  readonly message: string;
  /** The first conversation that it ended. */
  readonly place: string;
  readonly count: number;
}

export interface Overview {
  readonly mode: Mode;
  readonly control: string;
  readonly margin: number;
  readonly scenarios: number;
  readonly conversations: number;
  readonly models: readonly PageModel[];
  readonly checks: readonly Check[];
  readonly errors: readonly ErrorGroup[];
  /** What bears on reading the table. */
  readonly hints: readonly string[];
  readonly notes: readonly string[];
}

export interface PageData {
  readonly overview: Overview;
  /** Those that fit, in the order of the results. */
  readonly conversations: readonly PageConversation[];
  readonly texts: readonly Text[];
}
