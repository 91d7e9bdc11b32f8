import { ConversationError } from '../errors/errors.ts';
import type { ModelAnswer, ModelCall } from '../strategy/strategy.ts';
import type { Cell } from './cell.ts';
import type { Line } from './line.ts';
import { askOnTheSide, type SideCall } from './side-call.ts';

/** The most model calls that a strategy may make for one request. */
export const MAX_STRATEGY_CALLS = 20;

/** The model calls of one pass of a strategy. */
export class StrategyCalls {
  /** How long a user would have waited for them; calls made side by side overlap. */
  latencyMs = 0;
  /** The time spent on them here, which is not the strategy's compute. */
  waitedMs = 0;
  capped = false;
  readonly #cell: Cell;
  readonly #line: Line;
  readonly #calls: Promise<SideCall>[] = [];
  #underWay = 0;
  #since = 0;
  #closed = false;

  constructor(cell: Cell, line: Line) {
    this.#cell = cell;
    this.#line = line;
  }

  readonly callModel = (call: ModelCall): Promise<ModelAnswer> => {
    const answer = this.#call(call);
    // A strategy that forgets to await must not bring the process down.
    answer.catch(() => {});
    return answer;
  };

  async #call(call: ModelCall): Promise<ModelAnswer> {
    if (this.#closed) throw new Error('env.callModel was called after the strategy had returned.');
    this.capped ||= this.#calls.length >= MAX_STRATEGY_CALLS;
    if (this.capped)
      throw new Error(`A strategy may make ${MAX_STRATEGY_CALLS} model calls for one request.`);

    const startsAt = this.latencyMs;
    if (this.#underWay++ === 0) this.#since = performance.now();
    const pending = this.#ask(call);
    this.#calls.push(pending);
    const { answer, text, model } = await pending.finally(() => {
      if (--this.#underWay === 0) this.waitedMs += performance.now() - this.#since;
    });
    if (answer.failure) throw new Error(`${model.name} failed: ${answer.failure.message}`);
    if (answer.reply) this.latencyMs = Math.max(this.latencyMs, startsAt + answer.latencyMs);
    return { text, cutOff: answer.reply?.stop === 'cut-off' };
  }

  async #ask(call: ModelCall): Promise<SideCall> {
    if (!Array.isArray(call?.messages)) {
      throw new ConversationError('strategy', 'env.callModel takes { messages, model?, maxOutputTokens? }.');
    }
    return askOnTheSide(this.#cell, this.#line, {
      purpose: 'strategy',
      model: this.#cell.modelFor(call, this.#cell.model),
      messages: call.messages,
      maxOutputTokens: call.maxOutputTokens,
      tolerates: ({ reason }) => reason !== 'fatal',
    });
  }

  get any(): boolean {
    return this.#calls.length > 0;
  }

  /** Waits for calls still under way. They come in the order of asking, however the replies raced. */
  close(): Promise<PromiseSettledResult<SideCall>[]> | undefined {
    this.#closed = true;
    return this.any ? Promise.allSettled(this.#calls) : undefined;
  }
}
