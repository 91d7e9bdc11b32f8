import type { JsonObject, Message, ToolDefinition } from '../messages/message.ts';
import type { Usage } from '../providers/provider.ts';

/** Every check that is present must pass. */
export interface Expectation {
  /** Each entry must appear; an inner list gives other spellings of one entry. */
  readonly all?: readonly (string | readonly string[])[];
  readonly any?: readonly string[];
  readonly none?: readonly string[];
  /** Case-insensitive, with the `u` flag. */
  readonly regex?: string;
  /** The model must say that it does not know. */
  readonly abstain?: boolean;
  /** Tools that the model must not call in this turn; `true` means any. */
  readonly noCall?: true | readonly string[];
  /** Token F1 against a free-form answer; with `parts`, both sides are lists split on commas. */
  readonly f1?: { readonly answer: string; readonly parts?: boolean };
  /** What a correct answer says or does, for the judge model to check. */
  readonly judge?: string;
}

/** One message by id, or whichever messages of a turn hold the expected text. */
export type EvidenceRef = { readonly message: string } | { readonly turn: number };

export interface Probe {
  /** The `question` column. */
  readonly question: string;
  /** The `expected` column. */
  readonly expected: string;
  readonly expect: Expectation;
  /**
   * All of these are needed; an empty list means that the probe has no evidence.
   * Left out: any one earlier scripted message or tool result that holds the expected text.
   */
  readonly evidence?: readonly EvidenceRef[];
  /** The ability or benchmark category that results are broken down by. */
  readonly category?: string;
  /** The right answer is to decline, and a judge checks that. `expect.abstain` says the same for the rules. */
  readonly abstention?: true;
}

/** A part of a tool call's input that a user or a tool gave first. */
export interface Need {
  /** It is in view when this exact text stands in a message's content or in a string of a call's input. */
  readonly text: string;
  readonly kind: 'copied-text' | 'literal';
  /** The id of the newest user message or tool result that holds it. */
  readonly source: string;
  /** `tool`: a tool gave it, and could give it again. `user`: only the user said it. */
  readonly from: 'user' | 'tool';
}

/** A scripted reply that calls a tool. It is retained when its own request holds all of its needs. */
export interface StepProbe extends Pick<Probe, 'question' | 'expected' | 'expect' | 'category'> {
  readonly needs: readonly Need[];
}

export interface StepProbes {
  /** How a model is tested: by `question` on a fork, or by its own tool call at that step. */
  readonly score: 'question' | 'next-step';
  /** By the id of the reply. */
  readonly byReply: Readonly<Record<string, StepProbe>>;
}

/** What a log says of the request that one of its replies answered. */
export interface LoggedRequest {
  /** When it was sent, in ms since 1970. */
  readonly at?: number;
  readonly usage?: Usage;
  /** The part of the output that was reasoning. */
  readonly reasoningTokens?: number;
  /** Where it is not the log's usual model. */
  readonly model?: string;
  /** The lifetime that it wrote the cache with. */
  readonly cacheLifetimeSeconds?: number;
  /** The provider's own charge. */
  readonly costUsd?: number;
}

/** What an imported conversation's log holds beside the messages. */
export interface Log {
  readonly format: string;
  /** The model that wrote most of the replies. */
  readonly model?: string;
  /** Written by an agent whose loop the user cannot change, such as Claude Code. */
  readonly readyMade?: true;
  /**
   * How many of the first messages a compaction left in the history: its summary, and what it kept.
   * The replies among them were written before the compaction, so they make no request and no probe.
   */
  readonly carried?: number;
  /** By the id of the reply. */
  readonly requests: Readonly<Record<string, LoggedRequest>>;
}

export interface Turn {
  /** From 1. A turn that an aside interrupts continues under the same number. */
  readonly number: number;
  /**
   * The scripted messages, with ids that are unique in the scenario and say nothing of the evidence.
   * A request is counted before each assistant message that follows a user or tool message.
   */
  readonly messages: readonly Message[];
  /** The model replies after the scripted messages. A turn with probes is live. */
  readonly live: boolean;
  readonly aside: boolean;
  /** Whether the Markdown report shows it. */
  readonly show: boolean;
  readonly probes: readonly Probe[];
  /** When the turn began, in ms since 1970; decides whether the prompt cache has expired. */
  readonly at?: number;
}

export interface ScriptedResult {
  readonly result: string;
  /** Goes to any call whose input has these values. Results without it go out in order. */
  readonly when?: JsonObject;
}

export interface ScenarioTool extends ToolDefinition {
  readonly results: readonly ScriptedResult[];
}

export const DEFAULT_MAX_STEPS = 8;

export interface Scenario {
  readonly name: string;
  readonly description?: string;
  readonly tags: readonly string[];
  readonly system?: string;
  readonly tools: readonly ScenarioTool[];
  readonly turns: readonly Turn[];
  /** The most requests that the model may take for one turn; default 8. */
  readonly maxSteps?: number;
  /** Scenarios that share it count as one unit of evidence. Default: each scenario is its own. */
  readonly group?: string;
  readonly log?: Log;
  readonly steps?: StepProbes;
  /** How many more tokens each redacted value had than its stand-in, so that strategies cut where they really would. */
  readonly standInTokens?: Readonly<Record<string, number>>;
}

const systemMessages = new WeakMap<Scenario, Message>();

/** One object for all of a scenario's conversations, so that it is counted and hashed once. */
export function systemMessage(scenario: Scenario): Message | undefined {
  if (!scenario.system) return undefined;
  const message = systemMessages.get(scenario) ?? { id: 'system', role: 'system', content: scenario.system };
  systemMessages.set(scenario, message);
  return message;
}

/** The system prompt and every scripted message outside the asides. */
export function scriptOf(scenario: Scenario): Message[] {
  const system = systemMessage(scenario);
  const messages = scenario.turns.flatMap(({ aside, messages }) => (aside ? [] : messages));
  return system ? [system, ...messages] : messages;
}
