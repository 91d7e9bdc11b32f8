import { didYouMean } from '../../harness/input/suggest.ts';

/** Says that nothing has this name, and which names there are. */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const choices = known.length === 0 ? 'There are none to choose from.' : didYouMean(name, known);
  return `the suite has no ${kind} named "${name}". ${choices}`;
}

export function namesOf(items: readonly { readonly name: string }[]): string[] {
  return items.map(({ name }) => name);
}
