// Times each part on a small and a large input. An argument keeps only the tasks whose name holds it.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Bench } from 'tinybench';
import { loadSuite } from '../cli/suite/load-suite.ts';
import { packageFile } from '../harness/input/package-file.ts';
import { decodeFixture } from '../harness/recording/decode-fixture.ts';
import { encodeFixture } from '../harness/recording/encode-fixture.ts';
import { play } from '../harness/run/play.ts';
import { createCounter } from '../harness/tokens/counter.ts';
import { analyse } from '../reports/analysis/analyse.ts';
import { writeReports } from '../reports/write-reports.ts';
import { replay, rounded, runNode } from './measure.ts';
import { SAMPLES } from './samples.ts';
import { recordedSuite, scratch, text } from './workload.ts';

const edit = { type: 'clear_tool_uses_20250919', trigger: { type: 'tool_uses', value: 5 } };
const STRATEGIES = [
  { use: 'full' },
  { use: 'window', maxUserTurns: 10 },
  { use: 'last-messages', maxMessages: 50 },
  { use: 'token-window', maxTokens: 2000 },
  { use: 'retrieve', maxTokens: 2000 },
  { use: 'summary' },
  { use: 'compact', contextWindow: 4000 },
  { use: 'clear-tool-results', trigger: { toolUses: 5 } },
  { use: 'anthropic-edits', edits: [edit] },
  { use: 'openai-compaction', compactThreshold: 4000 },
  {
    use: 'chain',
    steps: [
      { use: 'clear-tool-results', trigger: { toolUses: 5 } },
      { use: 'token-window', maxTokens: 2000 },
    ],
  },
  { use: (messages) => [messages[0], ...messages.slice(1).slice(-21)], name: 'own function' },
];

const bench = new Bench({ time: 300, iterations: 3, warmupTime: 0, warmupIterations: 1, throws: true });
const add = (name: string, task: () => unknown) =>
  name.includes(process.argv[2] ?? '') && bench.add(name, task, { async: true });

async function addStrategies(turns: number) {
  const file = join(scratch('strategies'), 'log.json');
  writeFileSync(file, JSON.stringify(SAMPLES.transcript(turns)));
  for (const strategy of STRATEGIES) {
    const { plan } = await loadSuite(
      { scenarios: [{ from: 'transcript', file }], strategies: [strategy] },
      { needsModels: false },
    );
    const alone = { ...plan, strategies: plan.strategies.slice(-1) };
    add(`strategy ${strategy.name ?? strategy.use}, dry run of ${turns} turns`, () =>
      play(alone, { mode: 'dry-run', env: {} }),
    );
  }
}

function addInputs(turns: number) {
  const texts = Array.from({ length: 2 * turns }, (_, at) => ({
    role: 'user',
    content: text(`count ${at}`),
  }));
  add(`token counter, ${texts.length} messages`, () => createCounter()(texts));
  for (const [from, sample] of Object.entries(SAMPLES)) {
    const file = join(scratch(from), 'data.json');
    writeFileSync(file, JSON.stringify(sample(turns)));
    add(`import ${from}, ${turns} turns`, () =>
      loadSuite({ scenarios: [{ from, file }] }, { needsModels: false }),
    );
  }
}

async function addRuns(count: number, turns: number) {
  const suite = await recordedSuite(count, turns);
  const shape = `${count} x ${turns}`;
  const stored = readFileSync(join(suite.fixtures, 'chat-0.jsonl'), 'utf8');
  add(`fixture read, ${turns} turns`, () => decodeFixture(stored, 'fixture', 'fixture'));
  add(`fixture read and write, ${turns} turns`, () =>
    encodeFixture(decodeFixture(stored, 'fixture', 'fixture')),
  );

  const { run } = await import(pathToFileURL(packageFile('dist/index.js')).href);
  const { results, analysis } = await run({ suite: suite.file });
  add(`analysis, ${shape}`, () => analyse(results));
  add(`reports, ${shape}`, () => writeReports(results, analysis, [], suite.out));
  add(`library replay, ${shape}`, () => run({ suite: suite.file, out: suite.out }));
  add(`command replay, ${shape}`, () => replay(suite));

  const entry = JSON.stringify(packageFile('dist/vitest.js'));
  symlinkSync(packageFile('node_modules'), join(suite.folder, 'node_modules'));
  writeFileSync(
    join(suite.folder, 'replay.test.js'),
    `import { expect, test } from 'vitest';
     import { runSuite } from ${entry};
     test('replays', async () => expect(await runSuite('ctxbench.yaml')).toSaveTokens(1), 60_000);`,
  );
  // As for an installed package, which vitest does not transform.
  writeFileSync(
    join(suite.folder, 'vitest.config.js'),
    'export default { test: { server: { deps: { external: [/dist/] } } } };',
  );
  add(`vitest replay, ${shape}`, () =>
    runNode([packageFile('node_modules/vitest/vitest.mjs'), 'run'], { cwd: suite.folder }),
  );
}

for (const turns of [200, 2000]) {
  await addStrategies(turns);
  addInputs(turns);
}
await addRuns(1, 5);
await addRuns(50, 20);
await addRuns(1, 500);
await bench.run();
const rows = bench.tasks.map(({ name, result }) => ({
  task: name,
  'median ms': rounded(result.latency.p50, 1),
  '± %': rounded(result.latency.rme, 0),
}));
console.table(rows.sort((a, b) => a.task.localeCompare(b.task, 'en', { numeric: true })));
