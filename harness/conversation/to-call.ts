import { costOf } from '../cost/cost.ts';
import type { Model } from '../providers/model.ts';
import type { Usage } from '../providers/provider.ts';
import { toRanges } from '../results/requests.ts';
import type { Call, Purpose } from '../results/results.ts';
import type { Answer } from './caller.ts';
import type { LedgerEntry } from './ledger.ts';
import { isAside, type Line } from './line.ts';
import type { Measured } from './request-lane.ts';

export type OpenCall = { -readonly [Key in keyof Call]: Call[Key] };

export interface CallFacts {
  readonly purpose: Purpose;
  readonly model: Model;
  readonly request: Measured;
  readonly answer: Answer;
  readonly reply: LedgerEntry | undefined;
  /** What the provider reported, if anything. */
  readonly usage: Usage | undefined;
  /** Our count of the reply, for where it did not. */
  readonly outputTokens: number;
}

/** The log's record of a call, priced as if the conversation ran alone. */
export function toCall(
  line: Line,
  { purpose, model, request, answer, reply, usage, outputTokens }: CallFacts,
): OpenCall {
  const input = usage?.input ?? request.tokens;
  const output = usage?.output ?? outputTokens;
  const cached = Math.round(request.cache.read * input);
  const cacheWrite = Math.min(input - cached, Math.round(request.cache.written * input));
  const { price, contextWindow } = model;
  return {
    turn: line.turn,
    purpose,
    aside: isAside(line) || undefined,
    source: answer.source,
    request: { keep: request.shared, add: toRanges(request.came.map(({ index }) => index)) },
    reply: reply?.index,
    messages: request.messages.length,
    userMessages: request.userMessages,
    inputTokens: input,
    outputTokens: output,
    estimated: usage ? undefined : true,
    countedTokens: request.tokens,
    fixedTokens: 0,
    cachedTokens: usage?.cached,
    modelledCachedTokens: cached,
    utilisationPct: contextWindow && (input / contextWindow) * 100,
    latencyMs: answer.reply && answer.latencyMs,
    firstTokenMs: answer.reply && answer.firstTokenMs,
    costUsd: price && costOf(price, { input, output, cached, cacheWrite }),
    uncachedCostUsd: price && costOf(price, { input, output }),
    failure: answer.failure?.message,
  };
}
