import { InputError } from '../../harness/errors/errors.ts';
import type { Environment } from '../../harness/providers/endpoint.ts';
import { isStandIn } from '../../harness/providers/model.ts';
import type { Conversation, Criteria, Gate, Results } from '../../harness/results/results.ts';
import { wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import { savingOf } from '../../harness/statistics/ratio.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import { analyse } from '../../reports/analysis/analyse.ts';
import type { Recommendation } from '../../reports/analysis/analysis.ts';
import { counted } from '../../reports/text/figures.ts';
import { type Conclusion, conclude } from '../run/conclude.ts';
import { resultsOf } from '../run/run.ts';
import { secretsOfRun, withoutSecrets } from '../run/without-secrets.ts';
import { requireWritable } from '../run/writable.ts';
import { readEnvironment } from '../suite/environment.ts';
import type { Suite } from '../suite/load-suite.ts';
import { select } from '../suite/select.ts';
import { Pool, validateWorkers } from '../workers/pool.ts';
import { convertOn } from '../workers/share-import.ts';
import {
  type Contender,
  choose,
  finalistsOf,
  floorMissed,
  type HeldOut,
  holdOut,
  totalOf,
} from './choose.ts';
import { type Searched, type SearchProgress, searchSettings } from './search.ts';
import { trialsOf } from './shared-trials.ts';
import { breakEven, type Shipping, shippingOf } from './shipping.ts';
import { type Opened, openSource, type Source } from './source.ts';
import { FULL, type Setting, type Trials } from './trials.ts';
import { entryOf, type TunedSuites, writeSuites } from './write-suites.ts';

export interface TuneOptions extends Source {
  /** The least retention to accept, 0 to 1. Default: 0.95, or 1 less the suite's `margin`. */
  readonly minRetention?: number;
  /** The folder for the finalists' reports and `tuned.yaml`. Without it nothing is written. */
  readonly out?: string;
  /** How many threads play. Default: every core, for long logs. The answer is the same for any number. */
  readonly workers?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: SearchProgress) => void;
}

/** A setting that was not chosen. Shares are from 0 to 1. */
export interface Rival {
  readonly name: string;
  readonly saving: number;
  readonly probes: number;
  readonly lost: number;
  readonly copiedTextRetention?: number;
  /** The floor that it is below, if any. */
  readonly below?: 'retention' | 'copied-text';
}

export interface Choice extends Shipping {
  readonly name: string;
  /** Missing where fewer than two groups have probes. */
  readonly heldOut?: HeldOut;
  /** The size of request below which the control is as good. */
  readonly breakEvenTokens?: number;
}

/** What the search found for one model. The verdict and the figures are in the analysis. */
export interface Tuning extends Pick<Searched, 'settings' | 'played' | 'probes' | 'unjudged'> {
  readonly model: string;
  /** The models with no known price. If there is one, tokens stand in for cost. */
  readonly unpriced: readonly string[];
  /** Missing where the answer is to keep `full`. */
  readonly choice?: Choice;
  /** A cheaper bet beside a proven choice, or a proven setting beside a bet. */
  readonly alternative?: Rival & Shipping;
  /** Of the settings that were not chosen: the best within the floors, and the next that saves more. */
  readonly bestOther?: Rival;
  readonly nextCheaper?: Rival;
  /** The suite's own strategies that could be judged. */
  readonly own: readonly Rival[];
}

/** The conclusion is that of a dry run of the finalists. */
export interface Tuned extends Conclusion, TunedSuites {
  readonly tunings: readonly Tuning[];
  /** The formats of the logs that a ready-made agent wrote, whose loop cannot take a strategy. */
  readonly readyMade: readonly string[];
}

interface Found extends Searched {
  readonly trials: Trials;
}

const FINALISTS = 5;
/** A dry run can judge these. The other limits wait for a recording. */
const withoutAnswers = ({ minRecall: _recall, maxLatencyP95Ms: _latency, ...gate }: Gate): Gate => gate;
const hasLimit = (gate: Gate): boolean =>
  Object.keys(gate).some((key) => !['strategy', 'model'].includes(key));

/** A dry run of the control and these settings, as `run` would log it. */
async function resultsFor(
  suite: Suite,
  all: readonly Trials[],
  settings: readonly Setting[],
  env: Environment,
): Promise<Results> {
  const field = [FULL, ...settings];
  const strategies = await Promise.all(field.map((setting) => (all[0] as Trials).strategy(setting)));
  const cells: Conversation[][] = [];
  for (const trials of all) for (const setting of field) cells.push(await trials.conversations(setting));
  const conversations = suite.plan.scenarios.flatMap((_, place) =>
    cells.flatMap((cell) =>
      Array.from({ length: suite.plan.repeats }, (_, at) => ({
        ...(cell[place] as Conversation),
        repeat: at + 1,
      })),
    ),
  );
  const played = select({ ...suite, plan: { ...suite.plan, strategies } }, {}, undefined);
  return withoutSecrets(resultsOf(played, 'dry-run', { conversations }), secretsOfRun(suite.plan, env));
}

async function search(
  suite: Suite,
  trials: Trials,
  margin: number,
  options: TuneOptions,
  env: Environment,
): Promise<Found> {
  const own = suite.plan.strategies.slice(1).map(({ name }) => ({ name }));
  const searched = await searchSettings(trials, own, margin, options.onProgress);
  const gates = suite.criteria.gates.map(withoutAnswers).filter(hasLimit);
  const unjudged = new Map(searched.unjudged);
  for (const setting of own) {
    if (unjudged.has(setting.name) || !gates.some(({ strategy }) => strategy === setting.name)) continue;
    const gated = { ...suite, criteria: { ...suite.criteria, gates } };
    const failed = analyse(await resultsFor(gated, [trials], [setting], env)).rows[1]?.failedGates ?? [];
    if (failed.length > 0) unjudged.set(setting.name, `fails its gate (${failed.join(', ')})`);
  }
  const contenders = searched.contenders.filter(({ setting }) => !unjudged.has(setting.name));
  return { ...searched, trials, contenders, unjudged };
}

function rivalOf({ setting, groups }: Contender, margin: number): Rival {
  const total = totalOf(groups);
  return {
    name: setting.name,
    saving: savingOf(groups) ?? 0,
    probes: total.probes,
    lost: total.lost,
    copiedTextRetention: total.copied > 0 ? 1 - total.copiedMissed / total.copied : undefined,
    below: floorMissed(total, margin),
  };
}

async function tuningOf(
  opened: Opened,
  { trials, contenders, rule, settings, played, probes, unjudged }: Found,
  chosen: Setting | undefined,
  { expense }: Recommendation,
): Promise<Tuning> {
  const rivals = contenders.map((each) => rivalOf(each, rule.margin)).sort((a, b) => b.saving - a.saving);
  const otherName = choose(contenders, rule).alternative?.name;
  const other = contenders.find(({ setting }) => setting.name === otherName);
  const lead = rivals.find(({ name }) => name === chosen?.name);
  const bestOther = rivals.find(({ name, below }) => !below && name !== chosen?.name);
  const bar = lead ? lead.saving + 0.01 : Math.max(rule.leastSaving ?? 0, 0);
  const models = trials.plan.scenarios.map((_, place) => trials.open(place).model);
  const tuning: Tuning = {
    ...{ model: trials.model.name, settings, played, probes, unjudged, bestOther },
    unpriced: [...new Set(models.flatMap((model) => (model.price || isStandIn(model) ? [] : model.id)))],
    nextCheaper: rivals.filter(({ saving }) => saving >= bar).sort((a, b) => a.lost - b.lost)[0],
    own: rivals.filter(({ name }) => trials.plan.strategies.some((strategy) => strategy.name === name)),
  };
  if (!chosen) return tuning;
  const [control, own] = [await trials.conversations(FULL), await trials.conversations(chosen)];
  return {
    ...tuning,
    alternative: other && {
      ...rivalOf(other, rule.margin),
      ...shippingOf(opened, trials, await entryOf(opened, other.setting)),
    },
    choice: {
      name: chosen.name,
      ...shippingOf(opened, trials, await entryOf(opened, chosen)),
      heldOut: holdOut(contenders, rule, chosen.name),
      breakEvenTokens: breakEven(control, own, expense === 'cost'),
    },
  };
}

const rounded = (share: number): number => Number(share.toFixed(10));

function validate({ minRetention, out, model, groupBy, workers }: TuneOptions): void {
  validateWorkers(workers);
  if (minRetention !== undefined && !(minRetention >= 0 && minRetention <= 1))
    throw new InputError('--min-retention takes a share from 0 to 1, such as 0.9 for 90%.');
  for (const [flag, value] of Object.entries({ '--out': out, '--model': model, '--group-by': groupBy })) {
    if (value === '') throw new InputError(`${flag} is empty. Give it a value, or leave it out.`);
  }
}

async function tuneOn(
  opened: Opened,
  all: readonly Trials[],
  options: TuneOptions,
  env: Environment,
): Promise<Tuned> {
  const { suite } = opened;
  const { out, minRetention } = options;
  const margin = minRetention === undefined ? suite.criteria.margin : rounded(1 - minRetention);

  const found: Found[] = [];
  for (const trials of all) found.push(await search(suite, trials, margin, options, env));

  // Every model plays every finalist, so with several models only their choices take part.
  const isOnly = found.length === 1;
  const finalists = new Map<string, Setting>();
  const proven = new Set<string>();
  const gates: Gate[] = [];
  for (const each of found) {
    const { verdict, choice } = choose(each.contenders, each.rule);
    const most = isOnly ? FINALISTS : Number(choice !== undefined);
    for (const { setting } of finalistsOf(each.contenders, each.rule, most))
      finalists.set(setting.name, setting);
    if (choice && verdict === 'ship') proven.add(choice.name);
    const model = isOnly ? undefined : each.trials.model.name;
    gates.push({
      strategy: choice?.name ?? CONTROL,
      ...(model && { model }),
      minRetention: rounded(1 - margin),
    });
  }
  const criteria: Criteria = {
    ...{ ...suite.criteria, margin, gates },
    unproven: [...finalists.keys()].filter((name) => !proven.has(name)),
  };
  const searched = `From a search of ${counted((found[0] as Found).settings, 'setting')} by ctxbench tune.`;
  const note = suite.note === undefined ? searched : `${suite.note} ${searched}`;
  const results = await resultsFor({ ...suite, criteria, note }, all, [...finalists.values()], env);
  const conclusion = conclude(results, { out });

  const tunings: Tuning[] = [];
  for (const [at, recommendation] of conclusion.analysis.recommendations.entries()) {
    const chosen = finalists.get(recommendation.strategy ?? CONTROL);
    tunings.push(await tuningOf(opened, found[at] as Found, chosen, recommendation));
  }
  const chosen = [...finalists.values()].filter(({ name }) =>
    gates.some(({ strategy }) => strategy === name),
  );
  return {
    ...conclusion,
    tunings,
    readyMade: [
      ...new Set(
        suite.plan.scenarios.map(wholeScenario).flatMap(({ log }) => (log?.readyMade ? log.format : [])),
      ),
    ],
    ...(out !== undefined && (await writeSuites(opened, all, chosen, results, out))),
  };
}

/**
 * Does what `ctxbench tune` does, but prints nothing and never exits. It calls no model.
 * It rejects with an InputError where the command would exit with 2.
 */
export async function tune(options: TuneOptions = {}): Promise<Tuned> {
  validate(options);
  const { out, signal, workers } = options;
  await using pool = new Pool(workers, signal);
  const opened = await openSource(options, { converterFor: convertOn(pool) });
  if (out !== undefined) requireWritable(out, '--out');
  const env = readEnvironment(opened.suite.dir);
  return await tuneOn(
    opened,
    trialsOf(opened.suite.plan, { mode: 'dry-run', env, signal }, pool),
    options,
    env,
  );
}
