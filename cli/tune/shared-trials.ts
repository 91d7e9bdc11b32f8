/** Trials whose scenarios are dealt out among threads. Each stays with one, which counts and indexes it once. */

import type { Model } from '../../harness/providers/model.ts';
import type { Conversation } from '../../harness/results/results.ts';
import { modelsOf } from '../../harness/run/check-plan.ts';
import type { Plan, PlayOptions } from '../../harness/run/plan.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { type AnyScenario, outlineOf, wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import type { Pool, Worker } from '../workers/pool.ts';
import { unpack } from '../workers/transfer.ts';
import type { Trial } from '../workers/worker.ts';
import { type Setting, type Tally, Trials } from './trials.ts';

/** In messages. A search of fewer is over before a worker has warmed up. */
const WORTH_SHARING = 2000;

/** By scenario. Undefined stands for the main thread. */
type Owners = readonly (Worker | undefined)[];

/** The largest scenario first, each to the thread that has the least so far. */
function deal(sizes: readonly number[], workers: readonly Worker[]): Owners {
  const threads = [...workers, undefined].map((worker) => ({ worker, load: 0 }));
  const owners: (Worker | undefined)[] = [];
  for (const [place, size] of [...sizes.entries()].sort((a, b) => b[1] - a[1])) {
    const least = threads.reduce((best, each) => (each.load < best.load ? each : best));
    least.load += size;
    owners[place] = least.worker;
  }
  return owners;
}

class SharedTrials extends Trials {
  readonly #owners: Owners;
  /** The scenarios that their worker holds. */
  readonly #sent = new Set<number>();
  readonly #fetched = new Map<string, Promise<Conversation[]>>();
  /** What each worker has yet to be told by `keepOnly`. */
  #toKeep = new Map<Worker | undefined, readonly string[]>();

  constructor(plan: Plan, model: Model, options: PlayOptions, owners: Owners) {
    super(plan, model, options);
    this.#owners = owners;
  }

  override async tallies(place: number, settings: readonly Setting[]): Promise<Tally[]> {
    const theirs = await this.#owners[place]?.run('tallies', this.#trial(place, settings));
    return theirs ?? super.tallies(place, settings);
  }

  /** A thread may run ahead with a setting that is about to be dropped. Those tallies are never read. */
  override async *inTurn(
    places: readonly number[],
    wanted: () => readonly Setting[],
  ): AsyncGenerator<[number, Tally[]]> {
    const queued = this.#byThread(places, async (place) => {
      const settings = wanted();
      const tallies = settings.length > 0 ? await this.tallies(place, settings) : [];
      return new Map(settings.map((setting, at) => [setting, tallies[at] as Tally]));
    });
    for (const [at, place] of places.entries()) {
      if (wanted().length === 0) return;
      const bySetting = await queued[at];
      yield [place, wanted().map((setting) => bySetting?.get(setting) as Tally)];
    }
  }

  override conversations(setting: Setting): Promise<Conversation[]> {
    const fetch = async (place: number): Promise<Conversation> => {
      const packed = await this.#owners[place]?.run('conversation', this.#trial(place, [setting]));
      const [theirs] = packed ? unpack(this.#scenario(place), packed) : [];
      return theirs ?? this.conversation(place, setting);
    };
    const all =
      this.#fetched.get(setting.name) ?? Promise.all(this.#byThread([...this.plan.scenarios.keys()], fetch));
    this.#fetched.set(setting.name, all);
    return all;
  }

  override keepOnly(names: readonly string[]): void {
    super.keepOnly(names);
    this.#toKeep = new Map(this.#owners.map((owner) => [owner, names]));
  }

  /** Starts `task` on each scenario once its thread has done those before it. */
  #byThread<Result>(places: readonly number[], task: (place: number) => Promise<Result>): Promise<Result>[] {
    const last = new Map<Worker | undefined, Promise<unknown>>();
    return places.map((place) => {
      const owner = this.#owners[place];
      const next = Promise.resolve(last.get(owner)).then(() => task(place));
      last.set(owner, next);
      // A caller that stops early leaves the later ones unawaited.
      next.catch(() => {});
      return next;
    });
  }

  #scenario(place: number): Scenario {
    return wholeScenario(this.plan.scenarios[place] as AnyScenario);
  }

  #trial(place: number, settings: readonly Setting[]): Trial {
    const owner = this.#owners[place];
    const scenario = this.#sent.has(place) ? undefined : this.#scenario(place);
    const keep = this.#toKeep.get(owner);
    this.#sent.add(place);
    this.#toKeep.delete(owner);
    return { model: modelsOf(this.plan).indexOf(this.model), place, scenario, keep, settings };
  }
}

/** The trials of each model. */
export function trialsOf(plan: Plan, options: PlayOptions, pool: Pool): Trials[] {
  const sizes = plan.scenarios.map((scenario) => outlineOf(scenario).messages);
  const gains = pool.isAsked || pool.isStarted || sizes.reduce((sum, size) => sum + size, 0) >= WORTH_SHARING;
  const workers = gains ? pool.playersFor(plan, options) : [];
  const owners = deal(sizes, workers);
  return modelsOf(plan).map((model) =>
    workers.length > 0 ? new SharedTrials(plan, model, options, owners) : new Trials(plan, model, options),
  );
}
