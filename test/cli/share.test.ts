import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { share } from '../../cli/workers/share.ts';

const job = fc.record({
  ticks: fc.nat(4),
  fault: fc.constantFrom(...Array(12).fill('none'), 'kills-worker', 'kills-worker', 'throws'),
});

test('jobs give their results in order, or the first error, whichever thread is quicker or fails', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(job, { maxLength: 12 }), fc.nat(3), async (jobs, workers) => {
      const doJob = async (at) => {
        for (let tick = 0; tick < jobs[at].ticks; tick++) await setImmediate();
        if (jobs[at].fault === 'throws') throw new Error(`job ${at}`);
        return { at };
      };
      const kept = [];
      const outcome = await share({
        jobs: jobs.keys(),
        workers: Promise.resolve(Array(workers).fill({})),
        here: doJob,
        there: (_, at) =>
          doJob(at).then(
            (made) => (jobs[at].fault === 'none' ? made : undefined),
            () => undefined,
          ),
        keep: ({ at }) => kept.push(at) - 1,
      }).catch(({ message }) => message);
      const failing = jobs.findIndex(({ fault }) => fault === 'throws');
      expect(outcome).toEqual(failing === -1 ? [...jobs.keys()] : `job ${failing}`);
      expect(kept).toEqual([...jobs.keys()].slice(0, failing === -1 ? jobs.length : failing));
    }),
    { seed: 1, numRuns: 300 },
  );
});
