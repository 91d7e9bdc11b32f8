import { InputError } from '../harness/errors/errors.ts';
import type { Selection } from '../harness/results/results.ts';
import type { AnyResults } from './analysis/totals.ts';
import { listed, quoted } from './text/plain.ts';

type Shard = NonNullable<Selection['shard']>;

function shardOf({ selection }: AnyResults, place: number): Shard {
  if (selection.shard) return selection.shard;
  throw new InputError(
    `Input ${place + 1} of the merge is not a shard. Merge only results of runs with --shard I/N.`,
  );
}

/** What the shards of one run have in common. */
function identityOf(results: AnyResults, shard: Shard): Record<string, unknown> {
  return {
    'number of shards': shard.count,
    mode: [results.mode === 'dry-run', results.ask],
    scenarios: shard.scenarios,
    models: results.models,
    strategies: results.strategies,
    'gates, margin or tolerance': results.criteria,
    'suite or filters': [shard.suiteDigest, results.selection.filtered, results.selection.leftOut],
  };
}

function inOrder(shards: readonly AnyResults[]): AnyResults[] {
  const parts = shards.map((results, place) => ({ results, shard: shardOf(results, place) }));
  const [first] = parts;
  if (!first) throw new InputError('There is nothing to merge. Name the results folder of each shard.');
  const identity = identityOf(first.results, first.shard);
  for (const [place, { results, shard }] of parts.entries()) {
    for (const [what, value] of Object.entries(identityOf(results, shard))) {
      if (JSON.stringify(value) === JSON.stringify(identity[what])) continue;
      throw new InputError(
        `Input ${place + 1} of the merge is from another run than input 1: they differ in ${what}. ` +
          'Run every shard with the same suite and options.',
      );
    }
  }
  const { count } = first.shard;
  const byIndex = Map.groupBy(parts, ({ shard }) => shard.index);
  for (const [index, copies] of byIndex) {
    if (copies.length > 1)
      throw new InputError(`Shard ${index}/${count} is given more than once. Name each shard once.`);
  }
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter(
    (index) => !byIndex.has(index),
  );
  if (missing.length > 0) {
    const names = listed(missing.map((index) => `${index}/${count}`));
    throw new InputError(
      `${missing.length > 1 ? `Shards ${names} are` : `Shard ${names} is`} missing. Merge all ${count} results folders at once.`,
    );
  }
  return parts.sort((a, b) => a.shard.index - b.shard.index).map(({ results }) => results);
}

/** The results that one run of the whole suite would have given. */
export function mergeResults(shards: readonly AnyResults[]): AnyResults {
  const parts = inOrder(shards);
  const first = parts[0] as AnyResults;
  const described = new Map(parts.flatMap(({ scenarios }) => scenarios.map((each) => [each.name, each])));
  const played = Map.groupBy(
    parts.flatMap(({ conversations }) => conversations),
    ({ scenario }) => scenario,
  );
  const scenarios = shardOf(first, 0).scenarios.map((name) => {
    const scenario = described.get(name);
    if (scenario && played.has(name)) return scenario;
    throw new InputError(`No shard holds results for the scenario ${quoted(name)}. Run the shards again.`);
  });
  const { shard: _, ...selection } = first.selection;
  return {
    ...first,
    mode: parts.some(({ mode }) => mode === 'record') ? 'record' : first.mode,
    selection,
    scenarios,
    conversations: scenarios.flatMap(({ name }) => played.get(name) ?? []),
    notices: [...new Set(parts.flatMap(({ notices }) => notices))],
  };
}
