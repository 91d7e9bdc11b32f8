import type { Committed, Request } from '../context/driver.ts';
import type { LedgerEntry } from '../context/ledger.ts';
import type { SideCall } from '../context/summary-checks.ts';
import { factsOf, type Thread } from '../context/thread.ts';
import type { Message, MessageDraft } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { Model } from '../providers/model.ts';
import { fromRanges, toRanges } from '../results/requests.ts';
import type { RequestRanges } from '../results/results.ts';
import type { Answer } from './caller.ts';
import type { OwnRequest, TracedCall, TracedSideCall, TracedTurn } from './trace.ts';

/** A strategy's or the judge's call, with what the provider said. */
export interface AnsweredSideCall extends SideCall {
  readonly kind: TracedSideCall['kind'];
  readonly called: Model;
  readonly answer: Answer;
}

export type SentRequest = Request & { readonly ownRequest?: OwnRequest };

const factsOfAnswer = (
  answer: Answer,
): Pick<TracedCall, 'source' | 'usage' | 'stop' | 'failure' | 'latencyMs' | 'firstTokenMs'> => ({
  source: answer.source,
  usage: answer.reply?.usage,
  stop: answer.reply?.stop,
  failure: answer.failure,
  latencyMs: answer.reply && answer.latencyMs,
  firstTokenMs: answer.reply && answer.firstTokenMs,
});

/** Writes down a conversation's calls and turns as they happen. */
export class TraceWriter {
  readonly calls: TracedCall[] = [];
  readonly turns: TracedTurn[] = [];
  /** What the model saw in the last request outside any aside. Each request is stored as a change to it. */
  #lastSeen: readonly Message[] = [];
  #hasForked = false;
  readonly #strategyCalls = new Map<string, number>();

  /** Gives the request's place among the calls. */
  addRequest(
    thread: Thread,
    request: SentRequest,
    view: Committed,
    answer: Answer,
    reply: LedgerEntry,
  ): number {
    const { turn, aside, now: at, toolTokens } = thread;
    const usage = answer.reply?.compactionUsage;
    if (usage) {
      const seen = this.#rangesOf(thread, view.compaction?.messages ?? view.messages);
      const summary = view.compaction?.summary.index;
      this.calls.push({
        kind: 'compaction',
        turn,
        aside,
        at,
        toolTokens,
        seen,
        reply: summary,
        source: answer.source,
        usage,
      });
    }
    const seen = this.#rangesOf(thread, view.messages);
    this.#hasForked ||= aside;
    if (!aside) {
      this.#lastSeen = view.messages;
      // A summary that was first made for a test question belongs to the conversation once that sends it too.
      for (const index of this.#hasForked ? fromRanges(seen.add) : [])
        (thread.shared.ledger.entries[index] as LedgerEntry).aside = false;
    }
    const { server, firedAtTokens, faults, strategyMs, tokens: sentTokens } = request;
    const { source, usage: billed, stop, failure, latencyMs, firstTokenMs } = factsOfAnswer(answer);
    return (
      this.calls.push({
        kind: 'request',
        turn,
        aside,
        at,
        toolTokens,
        seen,
        reply: reply.index,
        server,
        firedAtTokens,
        faults,
        strategyMs,
        sentTokens,
        // An agent writes its requests in its own way, even where it keeps every message.
        untouched: request.untouched && !server && !request.ownRequest,
        estimate: view.estimate,
        ownRequest: request.ownRequest,
        question: thread.question?.index,
        cleared: view.cleared,
        compacted: view.compaction !== undefined,
        source,
        usage: billed,
        stop,
        failure,
        latencyMs,
        firstTokenMs,
      }) - 1
    );
  }

  /**
   * Several test questions asked at one point may need the same summary. It is paid for once, and is part of the
   * production bill if the conversation itself needs it too.
   */
  addSideCall(thread: Thread, { kind, key, called, messages, text, answer }: AnsweredSideCall): void {
    const { turn, aside, now: at } = thread;
    const place = kind === 'strategy' ? this.#strategyCalls.get(key) : undefined;
    if (place !== undefined) {
      if (!aside) this.calls[place] = { ...(this.calls[place] as TracedCall), aside, at };
      return;
    }
    const enter = (draft: MessageDraft, index = 0): number =>
      thread.shared.ledger.identify(draft, index, factsOf(thread, 'side')).index;
    const seen = { keep: 0, add: toRanges(messages, enter) };
    const reply = answer.failure
      ? undefined
      : enter({ role: 'assistant', content: answer.reply?.content ?? text });
    const { id, name, provider, contextWindow, price, cache } = called;
    const model = { id, name, provider, contextWindow, price, cache };
    if (kind === 'strategy') this.#strategyCalls.set(key, this.calls.length);
    this.calls.push({
      kind,
      key,
      model,
      turn,
      aside,
      at,
      toolTokens: 0,
      seen,
      reply,
      ...factsOfAnswer(answer),
    });
  }

  #rangesOf({ shared: { ledger } }: Thread, messages: readonly Message[]): RequestRanges {
    const keep = sharedPrefix(this.#lastSeen, messages);
    return { keep, add: toRanges(messages, (message) => ledger.of(message).index, keep) };
  }
}
