/** Plays settings on one scenario at a time, with all that the scenario's conversations can share worked out once. */

import { setImmediate } from 'node:timers/promises';
import type { Billing } from '../../harness/cost/logged-usage.ts';
import { pricingOf, withEntryCache } from '../../harness/cost/pricing.ts';
import { documentOf } from '../../harness/input/document.ts';
import type { JsonObject } from '../../harness/messages/message.ts';
import type { Trace } from '../../harness/play/trace.ts';
import type { Model } from '../../harness/providers/model.ts';
import { type Conversation, FINDING_KINDS } from '../../harness/results/results.ts';
import { modelsOf } from '../../harness/run/check-plan.ts';
import { createModelFor } from '../../harness/run/model-for.ts';
import type { Plan, PlayOptions } from '../../harness/run/plan.ts';
import { type ConversationSetup, conversationOf, traceOf } from '../../harness/run/run-conversation.ts';
import { type OpenScenario, openScenario, YIELD_EVERY_MS } from '../../harness/run/run-conversations.ts';
import { type AnyScenario, wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import type { PairedCounts } from '../../harness/statistics/paired.ts';
import { CONTROL, type Strategy } from '../../harness/strategy/strategy.ts';
import { refetchCostOf } from '../../reports/analysis/savings.ts';
import { scoreOf } from '../../reports/analysis/scores.ts';
import { usageOf } from '../../reports/analysis/totals.ts';
import { resolveStrategyEntry } from '../../strategies/resolve.ts';

/** A strategy with its options and cache policy, as plain data. */
export interface Setting {
  readonly name: string;
  /** As a suite writes it, but for the name. Missing for one of the suite's own strategies. */
  readonly entry?: JsonObject;
}

/** How a setting did on one scenario, beside the control. */
export interface Tally extends PairedCounts {
  /** With the cost of fetching lost results again. NaN where no price is known. */
  readonly costUsd: number;
  readonly inputTokens: number;
  /** The input with the strategy's own model calls, which stands in for an unknown cost. */
  readonly netTokens: number;
  /** The probes that were not retained, whatever the control did. */
  readonly missed: number;
  /** The probes that copy text, and those of them that were not retained. */
  readonly copied: number;
  readonly copiedMissed: number;
  readonly fired: boolean;
  /** Why the figures cannot be relied on, worded to follow the setting's name. */
  readonly fault?: string;
}

export const FULL: Setting = { name: CONTROL };

function faultOf({ outcome, findings, unmeasured, calls }: Conversation): string | undefined {
  if (outcome.kind === 'error') return `failed (${outcome.message})`;
  if (outcome.kind === 'not-applicable') return `does not apply (${outcome.reason})`;
  if (unmeasured !== undefined || calls.some(({ purpose }) => purpose === 'strategy'))
    return 'needs a model to write its summaries';
  const finding = findings.find(({ kind }) => FINDING_KINDS[kind] !== 'warning');
  return finding && `made a request that would not work (${finding.kind})`;
}

function tallyOf(played: Conversation, control: Conversation, repeats: number): Tally {
  const counts = { probes: 0, lost: 0, gained: 0, missed: 0, copied: 0, copiedMissed: 0 };
  for (const [at, probe] of played.probes.entries()) {
    const own = scoreOf(probe, 'retention');
    const theirs = control.probes[at] && scoreOf(control.probes[at], 'retention');
    if (own === undefined || theirs === undefined) continue;
    const copies = probe.category === 'copied-text';
    counts.probes += repeats;
    if (theirs && !own) counts.lost += repeats;
    if (own && !theirs) counts.gained += repeats;
    if (!own) counts.missed += repeats;
    if (copies) counts.copied += repeats;
    if (copies && !own) counts.copiedMissed += repeats;
  }
  const usage = usageOf([played]);
  return {
    ...counts,
    costUsd: (usage.costUsd ?? Number.NaN) + refetchCostOf([played]),
    inputTokens: usage.input,
    netTokens: usage.net,
    fired: played.fired,
    fault: faultOf(played),
  };
}

/** Equal for settings that differ at most in their cache policy. */
export const shapeOf = ({ name, entry }: Setting): string =>
  entry ? JSON.stringify({ ...entry, cache: undefined }) : name;

/** Equal for two cache policies that come to the same for this model. */
export const termsOf = ({ cache, price }: Model): string => JSON.stringify([cache, price]);

const opened = new WeakMap<AnyScenario, OpenScenario>();

/** The dry runs of one model of a plan. A scenario is named by its place in the plan. */
export class Trials {
  readonly plan: Plan;
  readonly model: Model;
  readonly #options: PlayOptions;
  readonly #strategies = new Map<string, Strategy>();
  readonly #tallies = new Map<string, Tally>();
  /** By setting, then by scenario. */
  readonly #details = new Map<string, Conversation[]>();
  #yieldAt = 0;

  constructor(plan: Plan, model: Model, options: Pick<PlayOptions, 'env' | 'signal'>) {
    this.plan = plan;
    this.model = model;
    this.#options = { ...options, mode: 'dry-run' };
    for (const strategy of plan.strategies) this.#strategies.set(strategy.name, strategy);
  }

  /** The unit of a search's work. */
  async tallies(place: number, settings: readonly Setting[]): Promise<Tally[]> {
    const control = await this.#play(place, FULL);
    const traces = new Map<string, Trace>();
    const tallies: Tally[] = [];
    for (const setting of settings) {
      const model = withEntryCache(this.open(place).model, await this.strategy(setting));
      const key = `${place} ${shapeOf(setting)} ${termsOf(model)}`;
      const tally =
        this.#tallies.get(key) ??
        tallyOf(await this.#play(place, setting, traces), control, this.plan.repeats);
      this.#tallies.set(key, tally);
      tallies.push(tally);
    }
    return tallies;
  }

  /** The tallies of each scenario in turn, for the settings that are `wanted` by then, until none is. */
  async *inTurn(
    places: readonly number[],
    wanted: () => readonly Setting[],
  ): AsyncGenerator<[number, Tally[]]> {
    for (const place of places) {
      if (wanted().length === 0) return;
      yield [place, await this.tallies(place, wanted())];
    }
  }

  conversation(place: number, setting: Setting): Promise<Conversation> {
    return this.#play(place, setting);
  }

  /** A setting's conversations in full, one for each scenario. */
  async conversations(setting: Setting): Promise<Conversation[]> {
    const played: Conversation[] = [];
    for (const place of this.plan.scenarios.keys()) played.push(await this.#play(place, setting));
    return played;
  }

  /** Frees the conversations of all settings but these and the control. */
  keepOnly(names: readonly string[]): void {
    for (const name of this.#details.keys()) {
      if (name !== CONTROL && !names.includes(name)) this.#details.delete(name);
    }
  }

  async strategy({ name, entry }: Setting): Promise<Strategy> {
    const strategy =
      this.#strategies.get(name) ??
      ((await resolveStrategyEntry(documentOf({ ...entry, name }, name), [], '.'))[0] as Strategy);
    this.#strategies.set(name, strategy);
    return strategy;
  }

  /** A scenario with its token counts, and with the model and the billing that it is priced by. */
  open(place: number): OpenScenario & { model: Model; billing: Billing } {
    const open = opened.getOrInsertComputed(this.plan.scenarios[place] as AnyScenario, (scenario) =>
      openScenario(wholeScenario(scenario), modelsOf(this.plan), undefined),
    );
    return { ...open, ...(open.priced.get(this.model) as { model: Model; billing: Billing }) };
  }

  /** `traces` holds the plays that did not look at prices, and so serve for any cache policy. */
  async #play(place: number, setting: Setting, traces = new Map<string, Trace>()): Promise<Conversation> {
    const details = this.#details.get(setting.name) ?? [];
    this.#details.set(setting.name, details);
    if (details[place]) return details[place];

    const strategy = await this.strategy(setting);
    const open = this.open(place);
    const model = withEntryCache(open.model, strategy);
    const pricing = pricingOf(model);
    let sawPrices = false;
    const setup: ConversationSetup = {
      ...open,
      strategy,
      model,
      repeat: 1,
      // It matters only to requests that are sent.
      selfHosted: model.baseUrl !== undefined,
      scale: open.billing.scale,
      pricing:
        pricing &&
        new Proxy(pricing, {
          get(target, key) {
            sawPrices = true;
            return Reflect.get(target, key);
          },
        }),
      settings: this.plan,
      answers: true,
      asks: () => true,
      modelFor: createModelFor(this.plan.namedModels),
      pause: () => this.#pause(),
    };
    const trace = traces.get(shapeOf(setting)) ?? (await traceOf(setup, this.#options));
    this.#options.signal?.throwIfAborted();
    if (!sawPrices) traces.set(shapeOf(setting), trace);
    details[place] = conversationOf(setup, trace);
    return details[place];
  }

  #pause(): Promise<void> | undefined {
    this.#options.signal?.throwIfAborted();
    if (performance.now() < this.#yieldAt) return undefined;
    this.#yieldAt = performance.now() + YIELD_EVERY_MS;
    return setImmediate();
  }
}
