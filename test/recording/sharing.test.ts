import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFixture } from '../../harness/recording/decode-fixture.ts';
import { encodeFixture } from '../../harness/recording/encode-fixture.ts';
import { chainOf, keyOf, toHead } from '../../harness/recording/request-key.ts';
import { run } from '../../index.ts';
import { chat, serve, windowOf } from '../cli/suites.ts';
import { project } from '../support/cli.ts';

const keysOfRequests = ({ recordings }) =>
  recordings.map(({ request, repeat, occurrence }) => keyOf(request(), repeat, occurrence));
const keysOf = ({ recordings }) => recordings.map(({ key }) => key);

function version1() {
  const user = project();
  cpSync(join(import.meta.dirname, 'version-1'), user.dir, { recursive: true });
  return user;
}

test('a fixture of format version 1 replays with the figures that it gave then', async () => {
  const user = version1();
  expect((await user.run(['run'])).code).toBe(0);
  const rows = user.csv('results/summary.csv').map((row) => [row.strategy, row.recall, row.input_tokens]);
  const each = [
    ['full', '1', '441'],
    ['last-3-turns', '0', '351'],
  ];
  expect(rows.toSorted()).toEqual([...each, ...each].toSorted());
});

test('a fixture of format version 1 is rewritten without loss', () => {
  const old = decodeFixture(version1().read('fixtures/favourite-colour.jsonl'), 'old', 'fixture');
  const rewritten = decodeFixture(encodeFixture(old), 'new', 'fixture');
  expect(keysOfRequests(rewritten)).toEqual(keysOf(old));
  expect(rewritten.recordings.map(({ outcome }) => outcome)).toEqual(
    old.recordings.map(({ outcome }) => outcome),
  );
});

test('the lines of two fixtures, in any order, hold the requests of both', async () => {
  const head = toHead({ name: 'm', provider: 'openai' }, {});
  const linesOf = (windows) => {
    const recordings = windows.map(([from, length]) => {
      const request = { head, last: chainOf(['system', ...Array.from({ length }, (_, at) => from + at)]) };
      const sample = {
        key: keyOf(request, 1, 1),
        turn: from + length,
        purpose: 'reply',
        repeat: 1,
        occurrence: 1,
      };
      return { ...sample, request: () => request, outcome: { kind: 'reply', reply: {}, latencyMs: 1 } };
    });
    return encodeFixture({ scenario: 's', recordings, counts: new Map(), suites: [], pricings: new Map() })
      .trim()
      .split('\n');
  };
  const windows = fc.uniqueArray(fc.tuple(fc.nat(8), fc.nat(8)), { selector: String });
  const merged = fc.tuple(windows, windows).chain(([ours, theirs]) => {
    const [header, ...lines] = [...linesOf(ours), ...linesOf(theirs)];
    return fc
      .shuffledSubarray(lines, { minLength: lines.length })
      .map((each) => [header, ...each].join('\n'));
  });
  await fc.assert(
    fc.property(merged, (text) => {
      const fixture = decodeFixture(text, 'merged', 'fixture');
      expect(keysOfRequests(fixture)).toEqual(keysOf(fixture));
    }),
    { seed: 1 },
  );
});

test('git merges two branches that each recorded a strategy, and nothing is paid for again', async () => {
  const { server, model } = await serve();
  const suiteOf = (...sizes) => ({
    'ctxbench.yaml': {
      models: [model],
      scenarios: [chat('a', 'teal')],
      strategies: sizes.map((size) => ({ ...windowOf(size), name: `last-${size}` })),
    },
  });
  const user = project();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: user.dir,
      env,
      stdio: 'pipe',
    });
  const commit = async (...sizes) => {
    user.write(suiteOf(...sizes));
    expect((await user.run(['run', '--record'])).code).toBe(0);
    git('add', 'fixtures');
    git('commit', '-m', 'Record');
  };
  git('init', '-b', 'main');
  await commit();
  git('checkout', '-b', 'other');
  await commit(2);
  git('checkout', 'main');
  await commit(3);
  git('merge', '--no-edit', 'other');

  server.requests.length = 0;
  user.write(suiteOf(2, 3));
  expect((await user.run(['run', '--record'])).code).toBe(0);
  expect(server.requests).toEqual([]);
  await commit(2, 3, 4);
  const fixture = decodeFixture(user.read('fixtures/a.jsonl'), 'a', 'fixture');
  expect(keysOfRequests(fixture)).toEqual(keysOf(fixture));
});

test("prune keeps what the library recorded, under the suite's own scenario too", async () => {
  const { model } = await serve();
  const user = project({ 'ctxbench.yaml': { models: [model], scenarios: [chat('a', 'teal')] } });
  await user.run(['run', '--record']);
  const scenarios = [chat('a', 'teal'), chat('b', 'plum')];
  const suite = {
    models: [model],
    scenarios,
    strategies: [windowOf(2)],
    fixtures: join(user.dir, 'fixtures'),
  };
  await run({ suite, record: true, env: {} });
  expect(await user.run(['fixtures', 'prune'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Kept whole.*\n.*a\.jsonl\n.*b\.jsonl/),
  });
  expect((await run({ suite, env: {} })).exitCode).toBe(0);
});

test('prune keeps an old fixture of a scenario that the suite does not have', async () => {
  const { model } = await serve();
  const user = version1();
  user.write({ 'ctxbench.yaml': { models: [model], scenarios: [chat('a', 'teal')] } });
  await user.run(['run', '--record']);
  expect((await user.run(['fixtures', 'prune'])).code).toBe(0);
  const file = 'fixtures/favourite-colour.jsonl';
  expect(user.read(file)).toBe(readFileSync(join(import.meta.dirname, 'version-1', file), 'utf8'));
});

test('recording against another server says what it reuses and what answered', async () => {
  const first = await serve(() => ({ text: 'teal', extra: { model: 'old-weights' } }));
  const second = await serve();
  const suiteOf = ({ model }) => ({ 'ctxbench.yaml': { models: [model], scenarios: [chat('a', 'teal')] } });
  const user = project(suiteOf(first));
  await user.run(['run', '--record']);
  user.write(suiteOf(second));
  expect((await user.run(['run', '--record'])).stderr).toMatch(
    /Reusing 5 recorded calls of mock, answered by old-weights\.\n.*--refresh/,
  );
});

test.each([
  { use: 'summary', maxMessages: 4, keepRecent: 1 },
  { use: 'compact', contextWindow: 50 },
  { use: 'compact', contextWindow: 50, prompt: 'Be brief.' },
])('a miss of %j on a fixture of format version 1 names the upgrade', async (entry) => {
  const user = version1();
  user.write({ 'ctxbench.yaml': `${user.read('ctxbench.yaml')}  - ${JSON.stringify(entry)}\n` });
  const { code, stdout, stderr } = await user.run(['run']);
  expect(code).toBe(3);
  expect((stdout + stderr).replace(/\s+/g, ' ')).toMatch(/built-in prompts.*--record.*--update-baseline/);
});
