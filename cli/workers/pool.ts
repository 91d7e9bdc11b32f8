import { availableParallelism } from 'node:os';
import { InputError } from '../../harness/errors/errors.ts';
import { packageFile } from '../../harness/input/package-file.ts';
import type { Plan, PlayOptions } from '../../harness/run/plan.ts';
import { portable } from './transfer.ts';

type Tasks = typeof import('./worker.ts');

export interface Worker {
  /** From then on it loads by itself, however busy the main thread is. */
  readonly launched: Promise<unknown>;
  /**
   * Gives undefined once the worker has failed in any way. The caller then does the work on the main thread, so a
   * fault, or a strategy that ends its process, shows just as it would with no workers.
   */
  run<Name extends keyof Tasks>(
    name: Name,
    task: Parameters<Tasks[Name]>[0],
  ): Promise<Awaited<ReturnType<Tasks[Name]>> | undefined>;
  stop(): Promise<void>;
}

export function validateWorkers(workers: number | undefined): void {
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1))
    throw new InputError('--workers takes a whole number from 1, such as 4.');
}

/** A worker is given its next task ahead, so that it need not wait while the main thread is busy. */
const TASKS_AHEAD = 2;

/** For `share`, which gives a worker one job for each time that it is listed. */
export const takingAhead = (workers: readonly Worker[]): Worker[] =>
  Array.from({ length: TASKS_AHEAD }, () => workers).flat();

/** A pool of one thread, so that a scenario can stay with the thread that has counted and indexed it. */
function startWorker(signal: AbortSignal | undefined): Worker {
  const started = import('piscina').then(({ Piscina }) => {
    const pool = new Piscina({
      filename: packageFile('dist/worker.cjs'),
      minThreads: 1,
      maxThreads: 1,
      concurrentTasksPerWorker: TASKS_AHEAD,
      // Waiting on atomics would stop the timers that watch a strategy's timeout.
      atomics: 'disabled',
      recordTiming: false,
    });
    return pool.on('error', stop);
  });
  let stopped: Promise<void> | undefined;
  function stop(): Promise<void> {
    signal?.removeEventListener('abort', stop);
    stopped ??= started.then((pool) => pool.destroy());
    return stopped;
  }
  signal?.addEventListener('abort', stop);
  return {
    launched: started,
    async run(name, task) {
      const pool = await started;
      return stopped ? undefined : pool.run(task, { name }).catch(() => void stop());
    },
    stop,
  };
}

/** The worker threads of one command. They start when first wanted, and serve importing and then playing. */
export class Pool implements AsyncDisposable {
  /** How many threads may work, the main one included. */
  readonly threads: number;
  /** The user named the number, so workers start whether or not they gain. */
  readonly isAsked: boolean;
  readonly #signal: AbortSignal | undefined;
  readonly #workers: Worker[] = [];

  constructor(workers: number | undefined, signal: AbortSignal | undefined) {
    this.threads = workers ?? availableParallelism();
    this.isAsked = workers !== undefined;
    this.#signal = signal;
  }

  get isStarted(): boolean {
    return this.#workers.length > 0;
  }

  /** The workers for so many pieces of work, of which the main thread takes one. */
  workersFor(pieces: number): Worker[] {
    const count = this.#signal?.aborted ? 0 : Math.max(0, Math.min(this.threads, pieces) - 1);
    while (this.#workers.length < count) this.#workers.push(startWorker(this.#signal));
    return this.#workers.slice(0, count);
  }

  /** Workers that can play the plan: none if it cannot leave the main thread. A scenario is never split. */
  playersFor(plan: Plan, { mode, env, concurrency }: PlayOptions): Worker[] {
    const sent = portable(plan);
    if (!sent) return [];
    return this.workersFor(plan.scenarios.length).map((worker) => {
      const ready = worker.run('setUp', { plan: sent, options: { mode, env: { ...env }, concurrency } });
      return { ...worker, run: (name, task) => ready.then(() => worker.run(name, task)) };
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.stop()));
  }
}
