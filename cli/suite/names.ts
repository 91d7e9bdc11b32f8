import type { Document, Path } from '../../harness/input/document.ts';
import { didYouMean } from '../../harness/input/suggest.ts';

/** Says that nothing has this name, and which names there are. */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const choices = known.length === 0 ? 'There are none to choose from.' : didYouMean(name, known);
  return `the suite has no ${kind} named "${name}". ${choices}`;
}

export function namesOf(items: readonly { readonly name: string }[]): string[] {
  return items.map(({ name }) => name);
}

/** Refuses the second of two items with one name. */
export function nameGuard(document: Document, kind: string, fix: string): (name: string, path: Path) => void {
  const seen = new Set<string>();
  return (name, path) => {
    if (seen.has(name.normalize())) throw document.error(path, `a second ${kind} is named "${name}". ${fix}`);
    seen.add(name.normalize());
  };
}
