import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { chat, serve, windowOf } from './suites.ts';

/** A strategy's own compute time differs on every run. */
const timeless = (text) => text.replace(/"strategyMs":[\d.e-]+/g, '');

test('merged shards equal one run, and only the merge checks gates and the baseline', async () => {
  const { model } = await serve();
  const user = project({
    'ctxbench.yaml': {
      models: [model],
      scenarios: [chat('c', 'teal'), chat('a', 'red'), chat('b', 'blue')],
      strategies: [windowOf(3)],
      gates: [{ strategy: 'recent', minRecall: 0.5 }],
    },
  });
  await user.run(['run', '--record', '--update-baseline']);
  expect((await user.run(['run', '--baseline', 'baseline.json', '--out', 'whole'])).code).toBe(1);

  // With four shards, the last is empty.
  for (const count of [2, 4]) {
    const dirs = Array.from({ length: count }, (_, at) => `${count}-${at + 1}`);
    for (const [at, dir] of dirs.entries()) {
      const shard = await user.run(['run', '--shard', `${at + 1}/${count}`, '--out', dir]);
      expect(shard.code, shard.stderr).toBe(0);
    }
    const merge = await user.run([
      'merge',
      ...dirs.toReversed(),
      '--out',
      'merged',
      '--baseline',
      'baseline.json',
    ]);
    expect(merge.code).toBe(1);
    for (const file of [
      'summary.csv',
      'probes.csv',
      'findings.csv',
      'junit.xml',
      'summary.md',
      'results.json',
    ]) {
      expect(timeless(user.read(`merged/${file}`)), file).toBe(timeless(user.read(`whole/${file}`)));
    }
  }
  expect(await user.run(['merge', '2-1', '--out', 'x'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/2\/2 is missing/),
  });
});

test('shards of an edited suite do not merge, and a broken shard breaks the merge', async () => {
  const { model } = await serve();
  const suite = (colour) => ({
    'ctxbench.yaml': { models: [model], scenarios: [chat('a', colour), chat('b', 'red')] },
  });
  const user = project(suite('teal'));
  await user.run(['run', '--record', '--shard', '1/2', '--out', 'one']);
  await user.run(['run', '--shard', '2/2', '--out', 'missed']);
  expect(await user.run(['merge', 'one', 'missed'])).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/replay-miss/),
  });

  user.write(suite('blue'));
  await user.run(['run', '--record', '--shard', '2/2', '--out', 'two']);
  expect(await user.run(['merge', 'one', 'two'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/another run/),
  });
});

test('report rebuilds every file from results.json alone', async () => {
  const user = project({ 'ctxbench.yaml': { scenarios: [chat('a', 'teal')], strategies: [windowOf(3)] } });
  await user.run(['run', '--dry-run']);
  user.write({ 'copy/results.json': user.read('results/results.json'), 'ctxbench.yaml': 'gone' });
  expect((await user.run(['report', 'copy'])).code).toBe(0);
  expect(user.contents('copy')).toEqual(user.contents('results'));
  expect(await user.run(['report', 'nowhere'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/results.json/),
  });
});
