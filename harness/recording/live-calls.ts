import pLimit, { type LimitFunction } from 'p-limit';
import { costOf } from '../cost/cost.ts';
import { ConversationError } from '../errors/errors.ts';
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
  warm?: Promise<void>;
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
  /** With what each is expected to cost. */
  readonly #underWay = new Map<Promise<Outcome>, number>();
  /** Aborted when the run has failed, so that no call in the queue is paid for and then lost. */
  readonly halt = new AbortController();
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
    const { env } = this.#options;
    const { price } = model;
    if (!price && !(model.baseUrl && isLoopback(model, env))) {
      const message = `no price is known for ${model.name}, so --max-cost cannot guard it, and it was not called. Give it one in USD a million tokens: price: { input: 1, output: 2 }.`;
      throw new ConversationError('cost-cap', message);
    }
    const state = this.#stateOf(model);
    const expectedUsd = (): number => (price ? Math.max(costOf(price, estimate), state.lastCostUsd) : 0);
    this.#requireRoom(expectedUsd());
    if (isLoopback(model, env)) state.warm ??= this.#warmUp(model, state);
    await state.warm;

    // Calls under way count at their estimate. They may cost less, so one that does not fit waits for them.
    while (this.#underWay.size > 0 && !this.#fits(expectedUsd(), this.#reservedUsd)) {
      await Promise.race(this.#underWay.keys()).catch(() => {});
    }
    if (state.failure) return { kind: 'failure', failure: state.failure };
    this.#requireRoom(expectedUsd());
    const call = this.#request(model, body())
      .then((outcome) => {
        this.calls++;
        if (outcome.kind === 'failure') noteFailure(state, outcome.failure);
        else this.#noteReply(model, state, outcome.reply, estimate);
        return outcome;
      })
      .finally(() => this.#underWay.delete(call));
    this.#underWay.set(call, expectedUsd());
    return call;
  }

  get #reservedUsd(): number {
    return [...this.#underWay.values()].reduce((sum, each) => sum + each, 0);
  }

  get #capUsd(): number {
    return this.#options.maxCostUsd ?? DEFAULT_MAX_COST_USD;
  }

  #fits(costUsd: number, reservedUsd = 0): boolean {
    return costUsd === 0 || this.spentUsd + reservedUsd + costUsd <= this.#capUsd;
  }

  #requireRoom(costUsd: number): void {
    this.#capped ||= !this.#fits(costUsd);
    if (!this.#capped || costUsd === 0) return;
    const message = `the next call would pass the cost cap of $${this.#capUsd}. Every finished call is saved: run again, or raise --max-cost.`;
    throw new ConversationError('cost-cap', message, 'cost cap');
  }

  #noteReply({ price, provider }: Model, state: ModelState, reply: JsonObject, estimate: Usage): void {
    state.unreachable = 0;
    if (!price) return;
    const { usage = estimate, compactionUsage } = WIRES[provider].read(reply);
    state.lastCostUsd = costOf(price, usage) + (compactionUsage ? costOf(price, compactionUsage) : 0);
    this.spentUsd += state.lastCostUsd;
  }

  /** A summariser may have a suite model's name and an endpoint of its own. */
  #stateOf({ name, baseUrl, apiKeyEnv }: Model): ModelState {
    const identity = JSON.stringify([name, baseUrl, apiKeyEnv]);
    const state = this.#models.get(identity) ?? { unreachable: 0, lastCostUsd: 0 };
    this.#models.set(identity, state);
    return state;
  }

  /**
   * A local server loads the model on its first request, which must stay out of the latency.
   * It counts toward the cap, since a loopback address may be a proxy to a paid API.
   */
  async #warmUp(model: Model, state: ModelState): Promise<void> {
    const wire = WIRES[model.provider];
    const settings = wire.settings(model, { tools: [], maxOutputTokens: 16 });
    const items = [wire.item({ role: 'user', content: 'Hi' })];
    const outcome = await this.#request(model, wire.body({ settings, items }, model));
    if (outcome.kind === 'reply') this.#noteReply(model, state, outcome.reply, { input: 0, output: 0 });
  }

  async #request(model: Model, body: JsonObject): Promise<Outcome> {
    const { env, signal } = this.#options;
    signal?.throwIfAborted();
    this.halt.signal.throwIfAborted();
    return send({ model, body, env, signal });
  }
}

function noteFailure(state: ModelState, failure: Failure): void {
  state.unreachable = NO_SERVER.test(failure.message) ? state.unreachable + 1 : 0;
  if (failure.reason === 'fatal' || state.unreachable >= UNREACHABLE_LIMIT) state.failure = failure;
}
