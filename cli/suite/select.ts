import { createHash } from 'node:crypto';
import { InputError } from '../../harness/errors/errors.ts';
import type { Model } from '../../harness/providers/model.ts';
import type { Criteria, Gate, ModelInfo, Results, Selection } from '../../harness/results/results.ts';
import { modelsOf } from '../../harness/run/check-plan.ts';
import type { Plan } from '../../harness/run/plan.ts';
import { wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import { CONTROL, type Strategy } from '../../harness/strategy/strategy.ts';
import type { Suite } from './load-suite.ts';
import { namesOf, unknownName } from './names.ts';

/** Within one list any value may match; every list that is given must. */
export interface Filters {
  readonly scenarios?: readonly string[];
  readonly tags?: readonly string[];
  /** The control runs whether it is named or not. */
  readonly strategies?: readonly string[];
  readonly models?: readonly string[];
}

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

export interface SelectedSuite extends Suite {
  readonly selection: Selection;
}

export const FILTER_FLAGS = {
  scenarios: '--scenario',
  tags: '--tag',
  strategies: '--strategy',
  models: '--model',
} as const satisfies Record<keyof Filters, string>;

export function hasFilters(filters: Filters): boolean {
  return Object.keys(FILTER_FLAGS).some((key) => filters[key as keyof Filters] !== undefined);
}

export function describeModel({ name, id, provider, contextWindow, price, cache }: Model): ModelInfo {
  return { name, id, provider, contextWindow, price, cache };
}

export function describeStrategy({
  name,
  use,
  options,
  cache,
}: Strategy): Pick<Strategy, 'name' | 'use' | 'options' | 'cache'> {
  return { name, use, options, cache };
}

/** What the results keep of a plan. */
export function describePlan(plan: Plan): Pick<Results, 'models' | 'strategies' | 'scenarios'> {
  return {
    models: modelsOf(plan).map(describeModel),
    strategies: plan.strategies.map(describeStrategy),
    scenarios: plan.scenarios.map(({ name, tags, group }) => ({ name, tags, group })),
  };
}

function matching<Item>(
  items: readonly Item[],
  flag: string,
  wanted: readonly string[] | undefined,
  labelsOf: (item: Item) => readonly string[],
): readonly Item[] {
  if (wanted === undefined) return items;
  if (wanted.length === 0) throw new InputError(`${flag}: the list is empty. Name one, or leave it out.`);
  const known = new Set(items.flatMap(labelsOf));
  for (const name of wanted) {
    if (!known.has(name)) throw new InputError(`${flag}: ${unknownName(flag.slice(2), name, [...known])}`);
  }
  return items.filter((item) => labelsOf(item).some((label) => wanted.includes(label)));
}

function hasRow(plan: Plan, gate: Gate): boolean {
  const strategy = plan.strategies.find(({ name }) => name === gate.strategy);
  const needed = strategy?.kind === 'function' ? strategy.provider : undefined;
  const applies = ({ name, provider }: Model): boolean =>
    name === (gate.model ?? name) && provider === (needed ?? provider);
  return strategy !== undefined && modelsOf(plan).some(applies);
}

function filter(suite: Suite, filters: Filters): Suite {
  const { plan, criteria } = suite;
  const byName = ({ name }: { name: string }): string[] => [name];
  const tagged = new Set(matching(plan.scenarios, FILTER_FLAGS.tags, filters.tags, ({ tags }) => tags));
  const scenarios = matching(plan.scenarios, FILTER_FLAGS.scenarios, filters.scenarios, byName).filter(
    (scenario) => tagged.has(scenario),
  );
  if (scenarios.length === 0) {
    throw new InputError('No scenario matches both --scenario and --tag. Leave one of them out.');
  }
  const named = matching(plan.strategies, FILTER_FLAGS.strategies, filters.strategies, byName);
  const strategies = plan.strategies.filter((each) => each.name === CONTROL || named.includes(each));
  const models = matching(plan.models, FILTER_FLAGS.models, filters.models, byName);
  const selected = { ...plan, scenarios, strategies, models };
  // A gate that had no row to begin with stays, and fails.
  const gates = criteria.gates.filter(
    (gate) => hasRow(selected, gate) || (!hasRow(plan, gate) && namesOf(strategies).includes(gate.strategy)),
  );
  return { ...suite, plan: selected, criteria: { ...criteria, gates } };
}

/** Covers all that shapes the results, and no path or address, since those differ between machines. */
function digestOf(plan: Plan, criteria: Criteria): string {
  const settingsOf = (model: Model): unknown => [describeModel(model), model.params, model.maxOutputTokens];
  const digest = createHash('sha256').update(
    JSON.stringify([
      criteria,
      plan.models.map(settingsOf),
      plan.judge && settingsOf(plan.judge),
      plan.strategies.map(describeStrategy),
      [plan.repeats, plan.replyTokens, plan.turnGapSeconds],
    ]),
  );
  for (const scenario of plan.scenarios) digest.update(JSON.stringify(wholeScenario(scenario)));
  return digest.digest('hex').slice(0, 16);
}

function leftOutOf({ plan: whole, unsampled = [] }: Suite, selected: Plan): Selection['leftOut'] {
  function missing(part: 'scenarios' | 'models' | 'strategies'): string[] {
    const kept = new Set(namesOf(selected[part]));
    return namesOf(whole[part]).filter((name) => !kept.has(name));
  }
  // Another entry may have drawn a scenario that one did not.
  const drawn = new Set(namesOf(whole.scenarios));
  const scenario = [...missing('scenarios'), ...unsampled.filter((name) => !drawn.has(name))];
  return { scenario, model: missing('models'), strategy: missing('strategies') };
}

/** Applies the filters, then deals the scenarios out to the shards in turn. */
export function select(whole: Suite, filters: Filters, shard: Shard | undefined): SelectedSuite {
  const suite = filter(whole, filters);
  const { plan, criteria } = suite;
  const filtered = (['scenarios', 'strategies', 'models'] as const).some(
    (part) => plan[part].length < whole.plan[part].length,
  );
  const leftOut = leftOutOf(whole, plan);
  if (!shard) return { ...suite, selection: { filtered, leftOut } };
  const { index, count } = shard;
  return {
    ...suite,
    plan: { ...plan, scenarios: plan.scenarios.filter((_, at) => at % count === index - 1) },
    selection: {
      filtered,
      leftOut,
      shard: { index, count, suiteDigest: digestOf(plan, criteria), scenarios: namesOf(plan.scenarios) },
    },
  };
}
