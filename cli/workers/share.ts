import { setImmediate } from 'node:timers/promises';
import type { Worker } from './pool.ts';

export interface Sharing<Job, Result> {
  readonly jobs: Iterable<Job>;
  /** Settles when there are workers to help, if ever. One that is listed twice takes two jobs at a time. */
  readonly workers: Promise<readonly Worker[]>;
  readonly here: (job: Job) => Promise<Result>;
  /** Undefined if the worker failed. */
  readonly there: (worker: Worker, job: Job) => Promise<Result | undefined>;
}

/**
 * Each thread takes the next job when it is free, and what a worker fails at is done again here.
 * The results come in the jobs' order, and an error is that of the first job to have one, as with a single thread.
 */
export async function share<Job, Result>({
  jobs,
  workers,
  here,
  there,
}: Sharing<Job, Result>): Promise<Result[]> {
  const waiting = jobs[Symbol.iterator]();
  const results: Result[] = [];
  /** By a job's place: what is left to do for it, or to throw. */
  const unfinished = new Map<number, () => Promise<Result>>();
  let taken = 0;
  let isOver = false;

  async function work(attempt: (job: Job) => Promise<Result | undefined>): Promise<void> {
    while (!isOver) {
      const at = taken++;
      try {
        const { done, value: job } = waiting.next();
        if (done) return;
        const result = await attempt(job);
        if (result === undefined) return void unfinished.set(at, () => here(job));
        results[at] = result;
      } catch (error) {
        unfinished.set(at, () => Promise.reject(error));
        isOver = true;
      }
    }
  }

  const helping: Promise<void>[] = [];
  void workers.then((all) => helping.push(...all.map((worker) => work((job) => there(worker, job)))));
  // Workers that are there already take the first jobs.
  await Promise.resolve();
  await work(async (job) => {
    const result = await here(job);
    // Lets in the workers' results, and signals.
    await setImmediate();
    return result;
  });
  isOver = true;
  await Promise.all(helping);
  for (const [at, finish] of [...unfinished].sort(([a], [b]) => a - b)) results[at] = await finish();
  return results;
}
