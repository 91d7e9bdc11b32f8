import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';

const SUITE = {
  'ctxbench.yaml': { scenarios: ['favourite-colour'], strategies: [{ use: 'window', maxUserTurns: 3 }] },
};

/** No file can take the place of a folder, whoever runs the test. */
function block(user, file) {
  rmSync(join(user.dir, file), { force: true });
  mkdirSync(join(user.dir, file), { recursive: true });
}

test('results that cannot be written go to a temporary folder, from which report rebuilds them', async () => {
  const user = project({ ...SUITE, 'tmp/.keep': '' });
  await user.run(['run', '--dry-run', '--out', 'clean']);
  block(user, 'results/results.json');
  const { code, stdout, stderr } = await user.run(['run', '--dry-run'], { TMPDIR: join(user.dir, 'tmp') });
  expect([code, stdout]).toEqual([3, expect.stringContaining('window')]);

  rmSync(join(user.dir, 'results/results.json'), { recursive: true });
  const repair = /run: (?:npx )?ctxbench (report .*)/.exec(stderr)[1];
  expect(await user.run(repair.split(' '))).toMatchObject({ code: 0 });
  expect(user.read('results/probes.csv')).toBe(user.read('clean/probes.csv'));
});

test('with nowhere to write, the table is still printed', async () => {
  const user = project(SUITE);
  block(user, 'results/results.json');
  // Node's compile cache would make a folder that is only missing.
  const TMPDIR = join(user.dir, 'ctxbench.yaml', 'none');
  const { code, stdout, stderr } = await user.run(['run', '--dry-run'], { TMPDIR });
  expect([code, stdout]).toEqual([3, expect.stringContaining('window')]);
  expect(stderr).toMatch(/Cannot write .*results\.json.*Make room and run again/);
});

test("a report that cannot be written leaves the new results, and none of an earlier run's reports", async () => {
  const user = project(SUITE);
  await user.run(['run', '--dry-run', '--strategy', 'full']);
  block(user, 'results/calls.csv');
  const { code, stderr } = await user.run(['run', '--dry-run']);
  expect([code, stderr]).toEqual([3, expect.stringContaining('ctxbench report results')]);
  expect(JSON.parse(user.read('results/results.json')).conversations).toHaveLength(2);
  expect(existsSync(join(user.dir, 'results/report.html'))).toBe(false);
});

test.each([
  ['with Windows line endings and a byte-order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['indented', (text) => JSON.stringify(JSON.parse(text), null, 2)],
  ['on one line', (text) => JSON.stringify(JSON.parse(text))],
])('report reads a results.json that was saved %s', async (_, save) => {
  const user = project(SUITE);
  await user.run(['run', '--dry-run']);
  user.write({ 'saved/results.json': save(user.read('results/results.json')) });
  expect(await user.run(['report', 'saved'])).toMatchObject({ code: 0 });
  expect(user.contents('saved')).toEqual(user.contents('results'));
});

function withoutFirstConversation(text) {
  const results = JSON.parse(text);
  return { ...results, conversations: results.conversations.slice(1) };
}

test.each([
  ['that were cut off between two lines', (text) => text.split('\n').slice(0, -3).join('\n'), 'cannot read'],
  [
    'of a later format, and says to upgrade',
    (text) => text.replace('"version":2', '"version":3'),
    'format version 3, and this ctxbench reads up to 2. Upgrade',
  ],
  [
    'from which a conversation was removed, since the others point to its messages',
    withoutFirstConversation,
    'conversations of favourite-colour were removed or moved',
  ],
])('report refuses results %s', async (_, change, message) => {
  const user = project(SUITE);
  await user.run(['run', '--dry-run']);
  user.write({ 'changed/results.json': change(user.read('results/results.json')) });
  expect(await user.run(['report', 'changed'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
