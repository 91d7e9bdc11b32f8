import { expect } from 'vitest';
import { matchers, type RunMatchers } from './cli/vitest/matchers.ts';

export type { RateScope, RunMatchers, Scope } from './cli/vitest/matchers.ts';
export { runScenario, runSuite, type ScenarioOptions, type TestOptions } from './cli/vitest/run-suite.ts';
export * from './nock.ts';

declare module 'vitest' {
  interface Matchers<R extends void | Promise<void> = void | Promise<void>, T = unknown>
    extends RunMatchers<R> {}
}

expect.extend(matchers);
