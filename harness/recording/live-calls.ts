import pLimit, { type LimitFunction } from 'p-limit';
import { costOf } from '../cost/cost.ts';
import { ConversationError, InputError } from '../errors/errors.ts';
import type { JsonObject } from '../messages/message.ts';
import { baseUrlOf, isLoopback } from '../providers/endpoint.ts';
import type { Model } from '../providers/model.ts';
import type { Failure, Outcome, Usage } from '../providers/provider.ts';
import { send } from '../providers/send.ts';
import { WIRES } from '../providers/wires.ts';
import type { PlayOptions } from '../run/plan.ts';

export const DEFAULT_CONCURRENCY = 4;
export const DEFAULT_MAX_COST_USD = 5;
/** After this many calls in a row that reached no server, the rest fail without waiting. */
const UNREACHABLE_LIMIT = 5;
const NO_SERVER = /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)\b/;

interface ModelState {
  readonly warm: Promise<unknown> | undefined;
  failure?: Failure;
  unreachable: number;
  lastCostUsd: number;
}

/** The only way to a provider: it queues, warms up, stops on a dead model and holds the cost cap. */
export class LiveCalls {
  calls = 0;
  spentUsd = 0;
  readonly #options: PlayOptions;
  readonly #gates = new Map<string, LimitFunction>();
  readonly #models = new Map<string, ModelState>();
  #reservedUsd = 0;
  #capped = false;

  constructor(options: PlayOptions) {
    this.#options = options;
  }

  send(model: Model, body: () => JsonObject, estimate: Usage): Promise<Outcome> {
    const { concurrency, env } = this.#options;
    // One machine serves all loopback models, so they share a queue.
    const local = isLoopback(model, env);
    const server = concurrency || local ? '' : `${model.provider} ${baseUrlOf(model, env)}`;
    const gate = this.#gates.get(server) ?? pLimit(concurrency ?? (local ? 1 : DEFAULT_CONCURRENCY));
    this.#gates.set(server, gate);
    return gate(() => this.#sendNow(model, body, estimate));
  }

  async #sendNow(model: Model, body: () => JsonObject, estimate: Usage): Promise<Outcome> {
    const { price } = model;
    if (!price && !(model.baseUrl && isLoopback(model, this.#options.env))) {
      throw new InputError(
        `No price is known for ${model.name}, so --max-cost cannot guard it. Give the model a price, in USD a million tokens: price: { input: 1, output: 2 }.`,
      );
    }
    const lastCostUsd = this.#models.get(model.name)?.lastCostUsd ?? 0;
    const reserved = price ? Math.max(costOf(price, estimate), lastCostUsd) : 0;
    this.#reserve(reserved);
    try {
      const state = this.#stateOf(model);
      await state.warm;
      if (state.failure) return { kind: 'failure', failure: state.failure };
      const outcome = await this.#request(model, body());
      this.calls++;
      if (outcome.kind === 'failure') noteFailure(state, outcome.failure);
      else {
        state.unreachable = 0;
        const { usage = estimate, compactionUsage } = WIRES[model.provider].read(outcome.reply);
        state.lastCostUsd = price
          ? costOf(price, usage) + (compactionUsage ? costOf(price, compactionUsage) : 0)
          : 0;
        this.spentUsd += state.lastCostUsd;
      }
      return outcome;
    } finally {
      this.#reservedUsd -= reserved;
    }
  }

  /** Calls under way count at their estimate, so that many at once cannot run past the cap. */
  #reserve(costUsd: number): void {
    const cap = this.#options.maxCostUsd ?? DEFAULT_MAX_COST_USD;
    if (costUsd === 0) return;
    this.#capped ||= this.spentUsd + this.#reservedUsd + costUsd > cap;
    if (this.#capped) {
      const message = `the next call would pass the cost cap of $${cap}. Every finished call is saved: run again, or raise --max-cost.`;
      throw new ConversationError('cost-cap', message, 'cost cap');
    }
    this.#reservedUsd += costUsd;
  }

  #stateOf(model: Model): ModelState {
    let state = this.#models.get(model.name);
    if (!state) {
      const warm = isLoopback(model, this.#options.env) ? this.#warmUp(model) : undefined;
      state = { warm, unreachable: 0, lastCostUsd: 0 };
      this.#models.set(model.name, state);
    }
    return state;
  }

  /** A local server loads the model on its first request, which must stay out of the latency. */
  #warmUp(model: Model): Promise<Outcome> {
    const wire = WIRES[model.provider];
    const settings = wire.settings(model, { tools: [], maxOutputTokens: 16 });
    return this.#request(
      model,
      wire.body({ settings, items: [wire.item({ role: 'user', content: 'Hi' })] }, model),
    );
  }

  async #request(model: Model, body: JsonObject): Promise<Outcome> {
    const { env, signal } = this.#options;
    signal?.throwIfAborted();
    return send({ model, body, env, signal });
  }
}

function noteFailure(state: ModelState, failure: Failure): void {
  state.unreachable = NO_SERVER.test(failure.message) ? state.unreachable + 1 : 0;
  if (failure.reason === 'fatal' || state.unreachable >= UNREACHABLE_LIMIT) state.failure = failure;
}
