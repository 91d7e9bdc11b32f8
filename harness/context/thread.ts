import { type Calibration, familyScale, type TokenScale } from '../cost/token-scale.ts';
import type { Message } from '../messages/message.ts';
import type { Model } from '../providers/model.ts';
import type { Entry } from '../results/results.ts';
import { type CountTokens, counterOf } from '../tokens/counter.ts';
import { type EntryFacts, Ledger, type LedgerEntry } from './ledger.ts';

/** What a conversation shares with its forks. */
export interface Shared {
  /** Missing in production, where the caller need not name one. */
  readonly model: Model | undefined;
  readonly countTokens: CountTokens;
  readonly scale: TokenScale;
  readonly ledger: Ledger;
  /** A strategy's `env.cache`. */
  readonly cache: Map<unknown, unknown>;
  /** The summary that each server-side compaction left, by the id of the reply that holds it. */
  readonly compactions: Map<string, LedgerEntry>;
}

/** The last request as the client sent it. */
export interface LastRequest {
  readonly messages: readonly Message[];
  /** Our count of the messages, and the sum of their weights. */
  readonly tokens: number;
  readonly weight: number;
  /** What it was billed as: the provider's figure, or our estimate. */
  readonly inputTokens: number;
  /** How the provider's figures so far compare with our estimates. */
  readonly calibration: Calibration;
  readonly at: number;
  /** The ids of the messages whose reasoning was stripped, which must never come back. */
  readonly stripped: ReadonlySet<string>;
  /** This request and all before it were the whole history, as it stood. */
  readonly untouched: boolean;
  /** A strategy's model call has read the first user message. */
  readonly taskShown: boolean;
}

/**
 * A conversation, or a fork of it, between two requests. A fork is made for an aside: a test question that does not
 * join the history. Whoever drives a thread sets `turn`, `now` and `toolTokens`; `append` and `commit` write the rest.
 */
export interface Thread {
  readonly shared: Shared;
  readonly aside: boolean;
  turn: number;
  /** In ms since 1970. */
  now: number;
  toolTokens: number;
  readonly history: Message[];
  /** The system messages that every request must hold. */
  instructions: readonly Message[];
  /** The latest user message. */
  question: LedgerEntry | undefined;
  last: LastRequest | undefined;
  /** What has joined the history since the last request. */
  fresh: Message[];
}

export function startThread({
  model,
  countTokens,
  scale = familyScale(model?.id),
}: Pick<Shared, 'model' | 'countTokens'> & { readonly scale?: TokenScale }): Thread {
  // Chat templates leave out the reasoning of earlier replies, so it is not billed again.
  const billsReasoning = model?.provider !== 'openai-chat';
  const ledger = new Ledger(countTokens, (message, tokens, reasoning) =>
    scale.weigh(message, billsReasoning ? tokens : tokens - reasoning),
  );
  const quickly = counterOf(countTokens, (message) => ledger.find(message)?.tokens ?? countTokens(message));
  return {
    shared: { model, countTokens: quickly, scale, ledger, cache: new Map(), compactions: new Map() },
    aside: false,
    turn: 1,
    now: 0,
    toolTokens: 0,
    history: [],
    instructions: [],
    question: undefined,
    last: undefined,
    fresh: [],
  };
}

/** A copy that can go on without changing `thread`. */
export const fork = (thread: Thread): Thread => ({
  ...thread,
  aside: true,
  history: thread.history.slice(),
  fresh: thread.fresh.slice(),
});

export const factsOf = ({ turn, aside }: Thread, origin: Entry['origin']): EntryFacts => ({
  turn,
  origin,
  aside,
});

/** Adds a message to the history, and freezes it. Its id must be new to the conversation. */
export function append(thread: Thread, message: Message, facts = factsOf(thread, 'script')): LedgerEntry {
  const entry = thread.shared.ledger.add(message, facts);
  thread.history.push(message);
  thread.fresh.push(message);
  if (message.role === 'user') thread.question = entry;
  if (message.role === 'system') thread.instructions = [...thread.instructions, message];
  return entry;
}

/** Whether a request was made for this message: it is a reply, to a user or to a tool's result. */
export const isRequested = (message: Message | undefined, previous: Message | undefined): boolean =>
  message?.role === 'assistant' && (previous?.role === 'user' || previous?.role === 'tool');

/** What would be sent with no strategy acting: the last request plus what is new. */
export const nextInput = ({ last, fresh }: Thread): readonly Message[] =>
  (last?.messages ?? []).concat(fresh);

export const weightOf = ({ shared: { ledger } }: Thread, messages: readonly Message[]): number =>
  messages.reduce((sum, message) => sum + ledger.of(message).weight, 0);
