import type { Results } from '../../harness/results/results.ts';
import { listed } from '../text/plain.ts';

/** The name that a dry run without models counts under. */
export const NO_MODEL = 'none';

export function hintsOf({ conversations, mode }: Results): string[] {
  const unpriced = new Set<string>();
  for (const { model, calls } of conversations) {
    for (const call of calls) {
      if (call.inputTokens !== undefined && call.costUsd === undefined) unpriced.add(call.model ?? model);
    }
  }
  const hints: string[] = [];
  if (mode === 'dry-run' && unpriced.delete(NO_MODEL)) {
    hints.push('Name a model under `models` in the suite to see costs.');
  }
  if (unpriced.size > 0) {
    hints.push(
      `No price is known for ${listed([...unpriced])}. To see costs, give the model ` +
        '`price: { input: 1, output: 2 }` with your own figures, in USD a million tokens.',
    );
  }
  return hints;
}
