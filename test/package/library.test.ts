import { join } from 'node:path';
import { defineStrategy, InputError, run } from 'ctxbench';
import { expect, test } from 'vitest';
import { chat, has, serve, windowOf } from '../cli/suites.ts';
import { project } from '../support/cli.ts';

const scenarios = [chat('a', 'teal')];

test('the library writes what the command writes', async () => {
  const gates = [{ strategy: 'recent', minRetention: 1 }];
  const user = project({ 'ctxbench.yaml': { scenarios, strategies: [windowOf(3)], gates } });
  const command = await user.run(['run', '--dry-run']);
  const { exitCode, checks } = await run({
    suite: join(user.dir, 'ctxbench.yaml'),
    dryRun: true,
    out: join(user.dir, 'own'),
  });

  expect([command.code, exitCode]).toEqual([1, 1]);
  expect(checks).toMatchObject([{ kind: 'gate', passed: false }]);
  expect(user.read('own/summary.csv')).toBe(user.read('results/summary.csv'));
});

test('a suite object takes a function, and is recorded and replayed', async () => {
  const { model } = await serve();
  const lastOne = defineStrategy((messages) => messages.slice(-1));
  const suite = {
    models: [model],
    scenarios,
    strategies: [{ use: lastOne, name: 'last' }],
    fixtures: project().dir,
  };

  expect(await run({ suite, env: {} })).toMatchObject({ exitCode: 3, missing: { calls: 9 } });
  expect(await run({ suite, env: {}, record: true })).toMatchObject({ exitCode: 0, liveCalls: 9 });
  const { analysis, liveCalls } = await run({ suite, env: {} });
  expect(liveCalls).toBe(0);
  expect(analysis.rows.map(({ strategy, recall }) => [strategy, recall.value])).toEqual([
    ['full', 1],
    ['last', 0],
  ]);
});

test('onForecast can stop a recording before any call', async () => {
  const { server, model } = await serve();
  const user = project();
  const suite = { models: [model], scenarios, fixtures: join(user.dir, 'fixtures') };
  const onForecast = ({ calls }) => {
    throw new Error(`${calls} calls are too many`);
  };
  await expect(run({ suite, env: {}, record: true, onForecast })).rejects.toThrow('5 calls are too many');
  expect(server.requests).toEqual([]);
  expect(has(user, 'fixtures/a.jsonl')).toBe(false);
});

test('bad input rejects with an InputError that names the place', async () => {
  const bad = run({ suite: { scenarios, repeats: 0 }, dryRun: true });
  await expect(bad).rejects.toThrow(InputError);
  await expect(bad).rejects.toThrow('suite: repeats:');
  await expect(run({ suite: { scenarios }, dryRun: true, scenarios: [] })).rejects.toThrow(
    'the list is empty',
  );
});
