/** Walks down each ladder of settings until one loses too much, and keeps the tallies of those that ran to the end. */

import { withEntryCache } from '../../harness/cost/pricing.ts';
import { InputError } from '../../harness/errors/errors.ts';
import { familyOf, LEAST_SAVING, type Rule } from '../../harness/statistics/decide.ts';
import { savingOf } from '../../harness/statistics/ratio.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import { keyOf } from '../../reports/analysis/key-of.ts';
import { type Contender, type Counts, choose, floorMissed, totalOf } from './choose.ts';
import { chainOf, type Ladder, laddersFor, type Rung, SHRINK, withPolicy } from './ladders.ts';
import { FULL, type Setting, type Tally, type Trials, termsOf } from './trials.ts';

export interface SearchProgress {
  /** The settings that have been played or ruled out, and all of them. */
  readonly weighed: number;
  readonly settings: number;
}

export interface Searched {
  readonly rule: Rule;
  readonly contenders: readonly Contender[];
  /** By name: why one of the suite's own strategies is no contender. */
  readonly unjudged: ReadonlyMap<string, string>;
  /** How many settings there were, and how many of them were played on at least one scenario. */
  readonly settings: number;
  readonly played: number;
  /** The probes that measure retention. */
  readonly probes: number;
}

/** Missing for the model's own. */
type Policy = string | undefined;

interface Runner {
  readonly setting: Setting;
  /** By scenario. */
  readonly counts: Counts[];
  total: Counts;
  fired: boolean;
  /** The scenarios so far, and those of them on which it cost more than the control. */
  done: number;
  dearer: number;
  fault?: string;
}

const POLICIES = ['5m', '1h', 'off'];
/** A near miss is played to the end, since it may be the choice once some conversations are set aside. */
const HOPELESS_LOSS = 2;
/** The dearest conversations come first, and are where there is most to save. */
const HOPELESS_COST = { scenarios: 3, times: 1.5 };
/** The share of the bill that makes a further line of search worth its time. */
const WORTH_A_LOOK = 0.02;

const NO_PROBES = `No probe was found, so nothing would show what a strategy loses.
With "probes: auto", as for logs named on the command line, a probe is a tool call that uses what a user or a tool said earlier.
For chats without such calls, write a suite that names your own questions under "probesFile", and tune that.`;

/** The model's own policy, then those that differ from it and from each other. */
function policiesOf(trials: Trials): Policy[] {
  const models = trials.plan.scenarios.map((_, place) => trials.open(place).model);
  const byTerms = Map.groupBy([undefined, ...POLICIES], (cache) =>
    models.map((model) => termsOf(withEntryCache(model, { cache }))).join(),
  );
  return [...byTerms.values()].map(([first]) => first);
}

class Search {
  readonly contenders: Contender[] = [];
  readonly faults = new Map<string, string>();
  readonly rule: Rule;
  readonly isPriced: boolean;
  readonly played = new Set<string>();
  readonly #trials: Trials;
  readonly #onRace: () => void;
  readonly #control: readonly Tally[];
  readonly #all: Counts;
  readonly #dearestFirst: readonly number[];
  readonly #groups: readonly (readonly number[])[];

  constructor(trials: Trials, control: readonly Tally[], margin: number, onRace: () => void) {
    this.#trials = trials;
    this.#onRace = onRace;
    this.#control = control;
    this.isPriced = control.reduce((sum, { costUsd }) => sum + costUsd, 0) > 0;
    // Where the control cannot be kept, a setting need not be cheaper to be the answer.
    const canKeep = control.every(({ fault }) => fault === undefined);
    this.rule = { margin, leastSaving: canKeep ? LEAST_SAVING : Number.NEGATIVE_INFINITY };
    const counts = control.map((tally, place) => this.#countsOf(tally, place));
    this.#all = totalOf(counts);
    const costAt = (place: number): number => (counts[place] as Counts).cost;
    this.#dearestFirst = [...control.keys()].sort((a, b) => costAt(b) - costAt(a));
    const { scenarios } = trials.plan;
    this.#groups = [...Map.groupBy(control.keys(), (at) => scenarios[at]?.group ?? keyOf(at)).values()];
  }

  /** Plays the settings side by side, and gives those that worked and were not dropped. */
  async race(settings: readonly Setting[]): Promise<{ finished: Contender[]; losesTooMuch: boolean }> {
    const runners = settings.map(
      (setting): Runner => ({ setting, counts: [], total: totalOf([]), fired: false, done: 0, dearer: 0 }),
    );
    let running = runners;
    const wanted = (): Setting[] => running.map(({ setting }) => setting);
    for await (const [place, tallies] of this.#trials.inTurn(this.#dearestFirst, wanted)) {
      for (const [at, runner] of running.entries()) this.#add(runner, tallies[at] as Tally, place);
      running = running.filter(
        (runner) => !runner.fault && !(runner.setting.entry && this.#isHopeless(runner)),
      );
    }

    const finished: Contender[] = [];
    for (const { setting, counts, fired, fault, done } of runners) {
      const strategy = await this.#trials.strategy(setting);
      this.played.add(setting.name);
      // The control under another cache policy changes no request, and can still cost less.
      const why = fault ?? (fired || strategy.use === CONTROL ? undefined : 'changed no request');
      if (why) this.faults.set(setting.name, why);
      if (why || done < this.#control.length) continue;
      const groups = this.#groups.map((places) => totalOf(places.map((place) => counts[place] as Counts)));
      finished.push({ setting, family: familyOf(strategy), groups });
    }
    this.contenders.push(...finished);
    const decision = choose(this.contenders, this.rule);
    this.#trials.keepOnly([decision.choice, decision.alternative].flatMap((each) => each?.name ?? []));
    this.#onRace();
    return { finished, losesTooMuch: runners.some((runner) => this.#surelyLoses(runner, 1)) };
  }

  /**
   * A rung that keeps less would lose more, so the walk ends at the first that is below a floor.
   * Gives the most that a setting saved above that rung, and the last rung above it.
   */
  async walk(rungs: readonly Rung[], policies: readonly Policy[]): Promise<{ saving: number; last?: Rung }> {
    let saving = 0;
    let last: Rung | undefined;
    for (const rung of rungs) {
      const settings = policies.map((cache) => withPolicy(rung, cache));
      const { finished, losesTooMuch } = await this.race(
        settings.filter(({ name }) => !this.played.has(name)),
      );
      if (losesTooMuch) break;
      [saving, last] = [Math.max(saving, ...finished.map(savingIn)), rung];
    }
    return { saving, last };
  }

  #countsOf(tally: Tally, place: number): Counts {
    const expense = this.isPriced ? 'costUsd' : 'netTokens';
    const controlCost = (this.#control[place] as Tally)[expense];
    const { probes, lost, gained, missed, copied, copiedMissed, inputTokens: tokens } = tally;
    return { probes, lost, gained, missed, copied, copiedMissed, tokens, cost: tally[expense], controlCost };
  }

  #add(runner: Runner, tally: Tally, place: number): void {
    const counts = this.#countsOf(tally, place);
    runner.counts[place] = counts;
    runner.total = totalOf([runner.total, counts]);
    runner.fired ||= tally.fired;
    runner.fault = tally.fault;
    runner.done++;
    if (counts.cost > counts.controlCost) runner.dearer++;
  }

  /** It would be below a floor even if it kept every probe of the scenarios still to come. */
  #surelyLoses({ total: { missed, copiedMissed } }: Runner, times: number): boolean {
    const atBest = { ...this.#all, missed, copiedMissed };
    return floorMissed(atBest, this.rule.margin, times) !== undefined;
  }

  #isHopeless(runner: Runner): boolean {
    if (this.#surelyLoses(runner, HOPELESS_LOSS)) return true;
    if (this.rule.leastSaving !== LEAST_SAVING) return false;
    const { total, done, dearer } = runner;
    const isAlwaysDearer = done >= HOPELESS_COST.scenarios && dearer === done;
    return (
      total.cost >
      (isAlwaysDearer ? Math.min(this.#all.cost, HOPELESS_COST.times * total.controlCost) : this.#all.cost)
    );
  }
}

const savingIn = (contender: Contender | undefined): number =>
  contender ? (savingOf(contender.groups) ?? 0) : Number.NEGATIVE_INFINITY;

/** What the rule would choose among these alone, or else the one that saves the most within the floors. */
function bestOf(contenders: readonly Contender[], rule: Rule): Contender | undefined {
  const { choice, standings } = choose(contenders, rule);
  return contenders.find(({ setting }) => setting.name === (choice ?? standings[0])?.name);
}

/** Each policy takes a play of its own here, so the others are tried on one rung, and walked only if they gain. */
async function walkByPolicy(search: Search, { rungs }: Ladder, others: readonly Policy[]): Promise<void> {
  const { saving, last } = await search.walk(rungs, [undefined]);
  for (const cache of last ? others : []) {
    const tried = await search.walk([last as Rung], [cache]);
    if (tried.saving > saving + WORTH_A_LOOK) await search.walk(rungs, [cache]);
  }
}

/** Capping results as they arrive adds to any other strategy, so the best cap that loses little goes before the best of those. */
function promisingChain({ contenders, rule }: Search): Rung | undefined {
  const plain = contenders.filter(({ setting: { entry } }) => entry && entry.cache === undefined);
  const isShrink = ({ setting }: Contender): boolean => setting.entry?.use === SHRINK;
  const shrink = plain.findLast(
    (each) => isShrink(each) && !floorMissed(totalOf(each.groups), rule.margin, 0.2),
  );
  const other = bestOf(
    plain.filter((each) => !isShrink(each) && each.setting.entry?.use !== 'retrieve'),
    rule,
  );
  return savingIn(shrink) >= WORTH_A_LOOK && savingIn(other) >= WORTH_A_LOOK
    ? chainOf(shrink?.setting as Rung, other?.setting as Rung)
    : undefined;
}

/** Searches the built-ins for one model, beside `own`, the suite's own strategies. */
export async function searchSettings(
  trials: Trials,
  own: readonly Setting[],
  margin: number,
  onProgress?: (progress: SearchProgress) => void,
): Promise<Searched> {
  const control: Tally[] = [];
  for await (const [, tallies] of trials.inTurn([...trials.plan.scenarios.keys()], () => [FULL]))
    control.push(...tallies);
  const probes = control.reduce((sum, tally) => sum + tally.probes, 0);
  if (probes === 0) throw new InputError(NO_PROBES);

  const search = new Search(trials, control, margin, report);
  const policies = search.isPriced ? policiesOf(trials) : [undefined];
  const taken = new Set(trials.plan.strategies.map(({ name }) => name));
  // A strategy of the suite's keeps its name, even one that a rung would have.
  const isFree = (rung: Rung): boolean => policies.every((cache) => !taken.has(withPolicy(rung, cache).name));
  const ladders = laddersFor(await trials.conversations(FULL), margin).map((ladder) => ({
    ...ladder,
    rungs: ladder.rungs.filter(isFree),
  }));
  const sizeOf = ({ rungs }: Ladder): number => rungs.length * policies.length;
  const fulls = policies
    .map((cache) => withPolicy({ name: CONTROL, entry: { use: CONTROL } }, cache))
    .filter(({ name }) => !taken.has(name));
  let settings = ladders.reduce((sum, ladder) => sum + sizeOf(ladder), own.length + fulls.length);
  let skipped = 0;
  function report(): void {
    onProgress?.({ weighed: search.played.size + skipped, settings });
  }

  await search.race(fulls);
  for (const setting of own) await search.race([setting]);
  for (const ladder of ladders) {
    const before = search.played.size;
    if (ladder.readsPrices) await walkByPolicy(search, ladder, policies.slice(1));
    else await search.walk(ladder.rungs, policies);
    skipped += sizeOf(ladder) - (search.played.size - before);
  }
  const chain = promisingChain(search);
  if (chain && isFree(chain)) {
    settings += policies.length;
    await search.walk([chain], policies);
  }
  report();
  const unjudged = new Map([...search.faults].filter(([name]) => taken.has(name)));
  const { rule, contenders, played } = search;
  return {
    rule,
    contenders,
    unjudged,
    settings,
    played: played.size,
    probes,
  };
}
