import { distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');
const letters = (word: string): string => [...word].sort().join('');

/** The candidate that `word` is most likely a slip for, if any is close. */
export function suggest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = bare(word);
  const allowed = Math.max(1, Math.floor(typed.length / 3));
  let best: string | undefined;
  let fewest = allowed + 1;
  for (const candidate of candidates) {
    const meant = bare(candidate);
    let edits = distance(typed, meant);
    // Two swapped letters are one slip.
    if (edits === 2 && letters(typed) === letters(meant)) edits = 1;
    const related =
      Math.min(typed.length, meant.length) >= 4 && (meant.includes(typed) || typed.includes(meant));
    if (related) edits = Math.min(edits, allowed + 0.5);
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** The sentence that ends an error about an unknown word: the likely one, or else the choices. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const meant = suggest(word, candidates);
  if (meant !== undefined) return `Did you mean "${meant}"?`;
  const more = candidates.length > 30 ? ` and ${candidates.length - 30} more` : '';
  return `Use one of: ${candidates.slice(0, 30).join(', ')}${more}.`;
}
