import { seededRandom } from '../../harness/random/seeded.ts';
import type { ImportSpec } from './import-spec.ts';

/**
 * Draws `sample` items and keeps their order. The draw goes by name, so a larger sample holds every smaller
 * one, and recordings stay of use when the file is reordered.
 */
export function sampleOf<Item extends { readonly name: string }>(
  items: readonly Item[],
  { sample, seed }: Pick<ImportSpec, 'sample' | 'seed'>,
): readonly Item[] {
  if (sample === undefined || sample >= items.length) return items;
  const lots = items.map((item) => ({ item, lot: seededRandom(`${seed} ${item.name}`)() }));
  const drawn = new Set(
    lots
      .sort((a, b) => a.lot - b.lot)
      .slice(0, sample)
      .map(({ item }) => item),
  );
  return items.filter((item) => drawn.has(item));
}
