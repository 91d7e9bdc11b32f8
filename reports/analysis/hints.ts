import { LOGGED_MODEL } from '../../harness/providers/model.ts';
import { listed } from '../text/plain.ts';
import { type AnyResults, totalsOf } from './totals.ts';

/** The name that a dry run without models counts under. */
export const NO_MODEL = 'none';

export function hintsOf({ conversations, mode }: AnyResults): string[] {
  const unpriced = new Set<string>();
  const unpricedLogs = new Set<string>();
  for (const conversation of conversations) {
    for (const model of totalsOf(conversation).unpriced) {
      if (model === LOGGED_MODEL.name) unpricedLogs.add(conversation.scenario);
      else unpriced.add(model);
    }
  }
  const hints: string[] = [];
  if (mode === 'dry-run' && unpriced.delete(NO_MODEL)) {
    hints.push('Name a model under `models` in the suite to see costs.');
  }
  if (unpricedLogs.size > 0) {
    const [first] = unpricedLogs;
    const more = unpricedLogs.size > 1 ? ` and ${unpricedLogs.size - 1} more` : '';
    hints.push(
      `The logs name no model with a known price for ${first}${more}. To see costs, name a model under \`models\`, or leave those logs out.`,
    );
  }
  if (unpriced.size > 0) {
    hints.push(
      `No price is known for ${listed([...unpriced])}. To see costs, give the model ` +
        '`price: { input: 1, output: 2 }` with your own figures, in USD a million tokens.',
    );
  }
  return hints;
}
