// What lets an import be large: a place for what it has read, and other threads to convert it.
import type { Spool } from '../../harness/files/spool.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import {
  type AnyScenario,
  type PackedScenario,
  storeScenario,
} from '../../harness/scenario/stored-scenario.ts';

/** Many conversions that do not depend on one another. */
export interface Conversions<Job, Made, Kept> {
  /** The name of `convert`, by which another thread finds it. */
  readonly task: 'importChat' | 'importItem';
  readonly jobs: Iterable<Job>;
  readonly convert: (job: Job) => Made | Promise<Made>;
  /** Called on this thread, in the jobs' order. */
  readonly keep: (made: Made, job: Job) => Kept;
}

/** Gives the results in the order of the jobs, or throws the error of the first job that has one. */
export type ConvertAll = <Job, Made, Kept>(conversions: Conversions<Job, Made, Kept>) => Promise<Kept[]>;

export interface Bulk {
  /** Without one, all that is imported stays in memory. */
  readonly spool?: Spool;
  /** An import of more bytes than this goes to the spool. */
  readonly largeBytes?: number;
  /** Asked before files of this size are read, so that other threads can start meanwhile. */
  readonly converterFor?: (bytes: number) => Promise<ConvertAll>;
}

const LARGE_BYTES = 32_000_000;

export const spoolFor = ({ spool, largeBytes = LARGE_BYTES }: Bulk, bytes: number): Spool | undefined =>
  bytes > largeBytes ? spool : undefined;

/** Parsed records take several times their bytes. */
export const batchBytesOf = ({ largeBytes = LARGE_BYTES }: Bulk): number => largeBytes / 8;

export const convertInTurn: ConvertAll = async ({ jobs, convert, keep }) => {
  const kept = [];
  for (const job of jobs) kept.push(keep(await convert(job), job));
  return kept;
};

/** A scenario comes packed only if there is a spool for it. */
export const keepScenario = (scenario: Scenario | PackedScenario, spool: Spool | undefined): AnyScenario =>
  'body' in scenario ? storeScenario(scenario, spool as Spool) : scenario;
