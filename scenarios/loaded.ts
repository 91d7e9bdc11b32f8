import type { AnyScenario } from '../harness/scenario/stored-scenario.ts';

/** What a file, generator or importer yields. */
export interface LoadedScenarios {
  readonly scenarios: readonly AnyScenario[];
  /** What was skipped or changed, and why; shown on the terminal and in the reports. */
  readonly notices: readonly string[];
  /** The names of the scenarios that `sample` did not draw. */
  readonly unsampled?: readonly string[];
}
