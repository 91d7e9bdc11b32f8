import { expect } from 'vitest';
import { matchers, type RunMatchers } from './cli/vitest/matchers.ts';

export type { RateScope, RunMatchers, Scope } from './cli/vitest/matchers.ts';
export { runScenario, runSuite, type ScenarioOptions, type TestOptions } from './cli/vitest/run-suite.ts';
export * from './nock.ts';

declare module 'vitest' {
  // biome-ignore lint/suspicious/noExplicitAny: the parameter must repeat vitest's own.
  interface Matchers<T = any> extends RunMatchers {}
}

expect.extend(matchers);
