import type { PlaySettings } from '../play/stage.ts';
import type { Model } from '../providers/model.ts';
import type { LiveOptions } from '../recording/live-calls.ts';
import type { Ask, Conversation, Mode } from '../results/results.ts';
import type { AnyScenario } from '../scenario/stored-scenario.ts';
import type { Strategy } from '../strategy/strategy.ts';

/** What to play: every scenario with every model and strategy. */
export interface Plan extends PlaySettings {
  readonly scenarios: readonly AnyScenario[];
  /** The models to play; with none, a dry run counts under the name `none`. */
  readonly models: readonly Model[];
  /** With no `models`: price each log at its own model, under the name `logged`. */
  readonly logged?: boolean;
  readonly strategies: readonly Strategy[];
  readonly repeats: number;
  /** Default: `all`. A dry run asks nothing. */
  readonly ask?: Ask;
  /** For `until-settled`: the most questions to sample, and by model the strategies that need more answers after a round. */
  readonly maxProbes?: number;
  readonly undecided?: (
    plan: Plan,
    conversations: readonly Conversation[],
    look: number,
  ) => ReadonlyMap<string, readonly string[]>;
  /** The fixture folder. */
  readonly fixtures: string;
  /** Missing for a suite that is written in code. */
  readonly suiteFile?: string;
}

export interface PlayOptions extends LiveOptions {
  readonly mode: Mode;
  /** With `record`: ask for everything anew, and swap it in only if no conversation has an error. */
  readonly refresh?: boolean;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Progress {
  readonly turnsDone: number;
  readonly turns: number;
  readonly liveCalls: number;
  readonly spentUsd: number;
  /** Set when this report is for a conversation's end. */
  readonly finished?: Conversation;
}

export interface Played<Each = Conversation> {
  /** For `until-settled`: how many rounds were asked. */
  readonly look?: number;
  readonly conversations: readonly Each[];
  readonly liveCalls: number;
  readonly spentUsd: number;
}

/** What recording would have to ask for. Replies are guessed at, so the figures are estimates. */
export interface Forecast {
  readonly calls: number;
  /** Missing if a model that would be called has no price. */
  readonly costUsd?: number;
  /** The models that would be called, summarisers and the judge included. */
  readonly models: readonly Model[];
  /** Agents, whose calls cannot be foreseen. */
  readonly unforeseen: readonly string[];
  /** The conversations as played with placeholders. */
  readonly conversations: readonly Conversation[];
  /** The recordings that would be used again, by model, with the names that the servers gave for what answered. */
  readonly reused: readonly {
    readonly model: string;
    readonly calls: number;
    readonly answeredBy: readonly string[];
  }[];
}

export interface Pruned {
  readonly calls: number;
  readonly files: number;
  /** Fixtures that were left whole, because a suite that was not replayed may need them. */
  readonly kept: readonly string[];
}
