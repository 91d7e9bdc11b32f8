export type { TestTask } from './harness/intercept/test-place.ts';
export { type RecordedCallsOptions, withRecordedCalls } from './harness/intercept/with-recorded-calls.ts';
