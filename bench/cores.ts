// What a second core gains. It needs Linux's taskset. The arguments name a folder of agent logs and a LongMemEval file.
import { join } from 'node:path';
import { agentLogs, longHistories, TWENTY, WITH_RETRIEVE } from './long-suites.ts';
import { COMMAND, printTable, runNode } from './measure.ts';
import { scratch } from './workload.ts';

const [logs, longmemeval] = process.argv.slice(2);
const [eleven, twenty, histories] = [scratch('logs'), scratch('logs'), scratch('histories')];
longHistories(histories, longmemeval, WITH_RETRIEVE);
await agentLogs(eleven, logs);
await agentLogs(twenty, logs, TWENTY);

const rows = [];
for (const [workload, cwd, ...args] of [
  ['18 agent logs × 11 strategies', eleven, 'run', '--dry-run'],
  ['18 agent logs × 20 strategies', twenty, 'run', '--dry-run'],
  ['500 chats × 3 strategies', histories, 'run', '--dry-run'],
  ['`tune` on the 18 logs', eleven, 'tune', join(eleven, 'chats.jsonl')],
]) {
  const time = async (cores: string, workers: string) =>
    (await runNode([COMMAND, ...args, '--workers', workers], { cwd, cores })).seconds;
  // Node compiles and collects garbage on other threads, so even one worker gains from a second core.
  const [one, spare, two] = [await time('0', '1'), await time('0,1', '1'), await time('0,1', '2')];
  rows.push({
    Workload: workload,
    'One core': `${one.toFixed(1)} s`,
    'Two cores, `--workers 1`': `${spare.toFixed(1)} s`,
    'Two cores, `--workers 2`': `${two.toFixed(1)} s`,
    'Two cores against one': (one / two).toFixed(2),
  });
}
printTable(rows);
