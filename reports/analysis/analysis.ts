import type { Source } from '../../harness/results/results.ts';

/** A figure with its 95% interval. */
export interface Interval {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

export interface Breakdown {
  readonly label: string;
  readonly probes: number;
  readonly recall?: number;
  readonly retention?: number;
}

/** One model with one strategy. A figure that is not known is missing, never zero. */
export interface Row {
  readonly model: string;
  readonly strategy: string;
  readonly notApplicable?: string;
  /** The conversations that finished, which are those that the figures cover. */
  readonly conversations: number;
  readonly errors: number;
  readonly findings: number;
  /** `findings`, less those for conversations too short to set off a strategy that fired elsewhere. */
  readonly faults: number;
  /** The findings of an `invalid` kind. */
  readonly invalidRequests: number;
  /** The findings of a `hollow` kind. */
  readonly hollowSummaries: number;
  /** Why it can be neither recommended nor on the frontier, in a few words. */
  readonly unranked?: string;
  /** It changed a request in at least one conversation. */
  readonly fired: boolean;
  readonly sources: Readonly<Record<Source, number>>;
  readonly probes: number;
  readonly recall?: Interval;
  readonly retention?: Interval;
  /** Retention with the `unknown` counted as kept. */
  readonly retentionHigh?: number;
  readonly meanF1?: number;
  /** This strategy less the control, paired by probe. */
  readonly recallVsControl?: Interval;
  readonly retentionVsControl?: Interval;
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly overheadTokens?: number;
  readonly tokensSaved?: number;
  readonly tokensSavedPct?: number;
  /** Why the savings are missing or not to be trusted. */
  readonly savingsNote?: string;
  readonly peakInputTokens?: number;
  readonly peakUtilisationPct?: number;
  readonly estimatedPct?: number;
  /** The share of input that no strategy can trim. */
  readonly untrimmablePct?: number;
  /** The share of input that the modelled cache serves. */
  readonly cachedPct?: number;
  /** Requests that rewrote the start of the one before. */
  readonly prefixBreaks: number;
  /** The part of the tokens and cost that went on asides. */
  readonly asideTokens?: number;
  readonly asideCostUsd?: number;
  readonly costUsd?: number;
  readonly uncachedCostUsd?: number;
  readonly costPer1000Usd?: number;
  readonly latencyP50Ms?: number;
  readonly latencyP95Ms?: number;
  readonly firstTokenP50Ms?: number;
  /** No other strategy of this model is at least as good on both of the recommendation's measures. */
  readonly onFrontier: boolean;
  readonly byCategory: readonly Breakdown[];
  /** In rising order, with the same labels for every row. */
  readonly byDistance: readonly Breakdown[];
}

export interface Recommendation {
  readonly model: string;
  /** `ship`: `strategy` is proven within the margin. `keep-control`: no other one is cheaper and good enough. */
  readonly verdict: 'ship' | 'keep-control' | 'too-few-probes' | 'none';
  readonly strategy?: string;
  /** One short sentence. */
  readonly headline: string;
  /** Why, the trade-off seen, and any measure that stood in for another; plain sentences. */
  readonly reasons: readonly string[];
  readonly quality: 'recall' | 'retention';
  readonly expense: 'cost' | 'tokens';
  readonly probesNeeded?: number;
}

/** `first` less `second` on the recommendation's quality measure, paired by probe. */
export interface Comparison {
  readonly model: string;
  readonly first: string;
  readonly second: string;
  readonly difference: Interval;
  /** The interval leaves out zero. */
  readonly separated: boolean;
}

export interface Analysis {
  /** Ordered by model, then strategy. */
  readonly rows: readonly Row[];
  readonly recommendations: readonly Recommendation[];
  readonly comparisons: readonly Comparison[];
  /** Such as a missing price, with the fix. */
  readonly hints: readonly string[];
}

/** One gate or baseline comparison. */
export interface Check {
  readonly kind: 'gate' | 'baseline';
  readonly name: string;
  readonly passed: boolean;
  /** What was measured; for a failure, a line for each thing that went wrong. */
  readonly details: readonly string[];
}
