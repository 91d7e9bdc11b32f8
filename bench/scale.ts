// Ten times the work against one, 100,000 calls, and the pace of recording.
import { join } from 'node:path';
import { readResults } from '../harness/results/results-file.ts';
import { percentile } from '../harness/statistics/percentile.ts';
import { startMockServer } from '../test/support/mock-server.ts';
import { COMMAND, medians, replay, rounded, runNode, sizeOf } from './measure.ts';
import { answer, recordedSuite, writeSuite } from './workload.ts';

const MEBIBYTE = 2 ** 20;
const SHAPES = [
  [1, 500],
  [1, 5000],
  [50, 20],
  [500, 20],
  [2500, 20],
];
const [LATENCY_MS, CONCURRENCY] = [100, 32];

const rows = [];
for (const [count, turns] of SHAPES) {
  const suite = await recordedSuite(count, turns);
  const { seconds, mebibytes } = medians([await replay(suite), await replay(suite), await replay(suite)]);
  rows.push({
    workload: `${count} x ${turns}`,
    calls: count * turns * 2,
    seconds: rounded(seconds),
    'peak MiB': Math.round(mebibytes),
    'fixtures MiB': rounded(sizeOf(suite.fixtures) / MEBIBYTE),
    'reports MiB': rounded(sizeOf(suite.out) / MEBIBYTE),
  });
}
console.table(rows);

const server = await startMockServer(({ messages }) => ({ text: answer(messages), delayMs: LATENCY_MS }));
const models = [{ id: 'mock', baseUrl: server.baseUrl('openai-chat'), price: { input: 0, output: 0 } }];
const { folder, out } = writeSuite(256, 20, { models });
const { seconds } = await runNode([COMMAND, 'run', '--record', '--concurrency', String(CONCURRENCY)], {
  cwd: folder,
});
await server.close();
const latencies = readResults(join(out, 'results.json')).conversations.flatMap(({ calls }) =>
  calls.map((call) => call.latencyMs),
);
const ideal = (server.requests.length * LATENCY_MS) / 1000 / CONCURRENCY;
console.table([
  {
    recorded: server.requests.length,
    seconds: rounded(seconds),
    'of ideal, %': rounded((100 * ideal) / seconds, 1),
    'latency p50': percentile(latencies, 50),
    'latency p95': percentile(latencies, 95),
  },
]);
