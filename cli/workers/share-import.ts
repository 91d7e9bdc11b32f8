import type { ConvertAll } from '../../scenarios/importers/bulk.ts';
import { type Pool, takingAhead } from './pool.ts';
import { share } from './share.ts';

/** Importing and playing less than this is over before a worker has warmed up. */
const BYTES_A_THREAD = 2_000_000;

/** Shares the chats or items of an import between the main thread and workers. */
export const convertOn =
  (pool: Pool) =>
  async (bytes: number): Promise<ConvertAll> => {
    const workers = pool.workersFor(pool.isAsked ? pool.threads : Math.floor(bytes / BYTES_A_THREAD));
    await Promise.all(workers.map(({ launched }) => launched));
    return ({ task, jobs, convert, keep }) =>
      share({
        jobs,
        workers: Promise.resolve(takingAhead(workers)),
        here: convert,
        there: (worker, job) =>
          worker.run(task, job as never) as Promise<Awaited<ReturnType<typeof convert>> | undefined>,
        keep,
      });
  };
