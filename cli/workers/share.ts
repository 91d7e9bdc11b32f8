import { setImmediate } from 'node:timers/promises';
import type { Worker } from './pool.ts';

export interface Sharing<Job, Made, Kept> {
  readonly jobs: Iterable<Job>;
  /** Settles when there are workers to help, if ever. One that is listed twice takes two jobs at a time. */
  readonly workers: Promise<readonly Worker[]>;
  readonly here: (job: Job) => Made | Promise<Made>;
  /** Undefined if the worker failed. */
  readonly there: (worker: Worker, job: Job) => Promise<Made | undefined>;
  /** Called in the jobs' order, as soon as that allows. */
  readonly keep: (made: Made, job: Job) => Kept;
}

/**
 * Each thread takes the next job when it is free, and what a worker fails at is done again here.
 * An error is that of the first job to have one, as with a single thread.
 */
export async function share<Job, Made, Kept>(sharing: Sharing<Job, Made, Kept>): Promise<Kept[]> {
  const waiting = sharing.jobs[Symbol.iterator]();
  const kept: Kept[] = [];
  /** These go by a job's place. */
  const early = new Map<number, { made: Made; job: Job }>();
  const errors = new Map<number, unknown>();
  const returned: { at: number; job: Job }[] = [];
  let taken = 0;

  function take(): { at: number; job: Job } | undefined {
    try {
      const next = errors.size === 0 ? waiting.next() : undefined;
      return next && !next.done ? { at: taken++, job: next.value } : undefined;
    } catch (error) {
      return void errors.set(taken, error);
    }
  }

  function finish(at: number, made: Made, job: Job): void {
    early.set(at, { made, job });
    for (let next = early.get(kept.length); next; next = early.get(kept.length)) {
      early.delete(kept.length);
      kept.push(sharing.keep(next.made, next.job));
    }
  }

  async function workOn(worker: Worker): Promise<void> {
    for (let next = take(); next; next = take()) {
      try {
        const made = await sharing.there(worker, next.job);
        if (made === undefined) return void returned.push(next);
        finish(next.at, made, next.job);
      } catch (error) {
        errors.set(next.at, error);
      }
    }
  }

  async function workHere(): Promise<void> {
    for (let next = returned.shift() ?? take(); next; next = returned.shift() ?? take()) {
      // Lets out the workers' jobs, and lets in their results and signals.
      await setImmediate();
      try {
        finish(next.at, await sharing.here(next.job), next.job);
      } catch (error) {
        errors.set(next.at, error);
      }
    }
  }

  const helping: Promise<void>[] = [];
  void sharing.workers.then((all) => helping.push(...all.map(workOn)));
  await workHere();
  await Promise.all(helping);
  await workHere();
  if (errors.size > 0) throw errors.get(Math.min(...errors.keys()));
  return kept;
}
