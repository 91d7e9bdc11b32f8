import type * as z from 'zod';
import type { scenarioEntrySchema } from '../../scenarios/load.ts';
import type { StrategyEntry } from '../../strategies/resolve.ts';
import type { suiteSchema } from './schema.ts';

export type { StrategyEntry };

/** A built-in name, a path or glob, a tag, a generator, an importer, or a whole scenario. */
export type ScenarioEntry = z.input<typeof scenarioEntrySchema>;

/** A suite as code writes it: the keys of the file. */
export interface SuiteInput extends Omit<z.input<typeof suiteSchema>, 'scenarios' | 'strategies'> {
  readonly scenarios: readonly ScenarioEntry[];
  readonly strategies?: readonly StrategyEntry[];
}
