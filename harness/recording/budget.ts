import { costOf } from '../cost/cost.ts';
import { ConversationError } from '../errors/errors.ts';
import type { Model, Price } from '../providers/model.ts';
import type { Usage } from '../providers/provider.ts';
import type { Bill, Meter } from '../providers/send.ts';

export const DEFAULT_MAX_COST_USD = 5;
/** A model with no price may be a paid one behind a gateway, so each dollar of the cap allows it this many tokens. */
export const UNPRICED_TOKENS_PER_USD = 1_000_000;
const STAND_IN_PRICE: Price = { input: 1e6 / UNPRICED_TOKENS_PER_USD, output: 1e6 / UNPRICED_TOKENS_PER_USD };
/** Sums of floats miss a cap that they meet exactly. */
const TOLERANCE_USD = 1e-9;

/** One attempt that may be billed. */
export interface Charge {
  readonly model: string;
  readonly usd: number;
  /** False where `usd` only stands in for tokens. */
  readonly priced: boolean;
}

/** A wider cap that several budgets draw on, such as that of a test run. */
export interface SharedCap {
  /** What the last attempt on this model cost, under any of them. */
  lastCostOf(model: string): number;
  /** Sets `usd` aside, or throws. What it gives swaps that for the real charge. */
  reserve(usd: number): (charge: Charge | undefined) => void;
}

export const exceeds = (usd: number, capUsd: number): boolean => usd > capUsd + TOLERANCE_USD;

export function capReached(capUsd: number, fix: string): ConversationError {
  const message = `the next call would pass the cost cap of $${capUsd}. Every finished call is saved: ${fix}`;
  return new ConversationError('cost-cap', message, 'cost cap');
}

/** A server reports output last, so an attempt that broke off is taken to have written the expected reply. */
function billedUsd(price: Price, { usage, compactionUsage, complete }: Bill, estimate: Usage): number {
  const { input, output, ...cache } = usage ?? estimate;
  const billed = { ...cache, input, output: complete ? output : Math.max(output, estimate.output) };
  return costOf(price, billed) + (compactionUsage ? costOf(price, compactionUsage) : 0);
}

/** Holds every attempt that may be billed under one cap. */
export class Budget {
  /** On models that have a price. */
  spentUsd = 0;
  readonly #capUsd: number;
  readonly #shared: SharedCap | undefined;
  readonly #lastCosts = new Map<string, number>();
  /** With what each is expected to cost. */
  readonly #underWay = new Map<Promise<void>, number>();
  #unpricedUsd = 0;
  /** Once one call is refused, so are cheaper ones: they would only begin conversations that cannot finish. */
  #refusal: Error | undefined;

  constructor(capUsd = DEFAULT_MAX_COST_USD, shared?: SharedCap) {
    this.#capUsd = capUsd;
    this.#shared = shared;
  }

  /** For the attempts of one call. */
  meter(model: Model, estimate: Usage): Meter {
    const { name, price = STAND_IN_PRICE } = model;
    const expectedUsd = (): number =>
      Math.max(costOf(price, estimate), this.#lastCosts.get(name) ?? this.#shared?.lastCostOf(name) ?? 0);
    return async () => {
      // Attempts under way count at their estimate. They may cost less, so one that does not fit waits for them.
      while (this.#underWay.size > 0 && !this.#fits(expectedUsd())) await Promise.race(this.#underWay.keys());
      const expected = expectedUsd();
      if (!this.#fits(expected)) this.#refusal ??= this.#capReached(model);
      if (this.#refusal && expected > 0) throw this.#refusal;
      const settleShared = this.#shared?.reserve(expected);
      const { promise: ended, resolve: end } = Promise.withResolvers<void>();
      this.#underWay.set(ended, expected);
      return (bill) => {
        const usd = bill && (bill.usage || bill.complete ? billedUsd(price, bill, estimate) : expected);
        const charge =
          usd === undefined ? undefined : { model: name, usd, priced: model.price !== undefined };
        if (charge) this.#add(charge);
        this.#underWay.delete(ended);
        end();
        settleShared?.(charge);
      };
    };
  }

  #add({ model, usd, priced }: Charge): void {
    this.#lastCosts.set(model, usd);
    if (priced) this.spentUsd += usd;
    else this.#unpricedUsd += usd;
  }

  #fits(usd: number): boolean {
    const reserved = [...this.#underWay.values()].reduce((sum, each) => sum + each, 0);
    return usd === 0 || !exceeds(this.spentUsd + this.#unpricedUsd + reserved + usd, this.#capUsd);
  }

  #capReached({ name, price }: Model): Error {
    const tokens = (this.#capUsd * UNPRICED_TOKENS_PER_USD).toLocaleString('en-US');
    const unpriced = price ? '' : ` ${name} has no price, so its cap is ${tokens} tokens.`;
    return capReached(this.#capUsd, `run again, or raise --max-cost.${unpriced}`);
  }
}
