import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { chat, has, serve } from './suites.ts';

const SCENARIOS = 'scenarios:\n  - favourite-colour\n';
const WINDOW = 'strategies:\n  - { use: window, maxUserTurns: 3 }\n';

async function refused(rest, args = [], files = {}) {
  const { server, model } = await serve();
  const user = project({ 'ctxbench.yaml': `models:\n  - ${JSON.stringify(model)}\n${rest}`, ...files });
  const { code, stderr } = await user.run(['run', '--record', ...args]);
  expect(code, stderr).toBe(2);
  expect(server.requests).toEqual([]);
  expect(has(user, 'results/results.json')).toBe(false);
  return { user, stderr };
}

test.each([
  ['a misspelt key', `${SCENARIOS}stratgies: []`, /ctxbench.yaml:5: .*Did you mean "strategies"/],
  ['broken YAML', 'scenarios: [favourite-colour\nrepeats: 2', /ctxbench.yaml:\d: .*bracket/],
  ['no scenarios', 'scenarios: []', /ctxbench.yaml:3: .*List a scenario/],
  ['a glob that finds nothing', 'scenarios:\n  - ./none/*.yaml', /ctxbench.yaml:4: .*no file matches/],
  ['a repeated scenario', `${SCENARIOS}  - favourite-colour`, /ctxbench.yaml:5: .*second scenario.*Rename/],
  [
    'a repeated model',
    `  - { id: other, name: mock }\n${SCENARIOS}`,
    /ctxbench.yaml:3: .*second model.*"name"/,
  ],
  [
    'a repeated strategy',
    `${SCENARIOS}${WINDOW}  - { use: window, maxUserTurns: 5 }`,
    /yaml:7: .*second strategy/,
  ],
  [
    'a false control',
    `${SCENARIOS}strategies:\n  - { use: window, name: full, maxUserTurns: 3 }`,
    /yaml:6: .*control/,
  ],
  [
    'a gate on no strategy',
    `${SCENARIOS}${WINDOW}gates:\n  - { strategy: windw, minRecall: 1 }`,
    /yaml:8: .*Did you mean "window"/,
  ],
  [
    'a gate on no model',
    `${SCENARIOS}gates:\n  - { strategy: full, model: gone, minRecall: 1 }`,
    /yaml:6: .*Use one of: mock/,
  ],
  ['a gate with no limit', `${SCENARIOS}gates:\n  - { strategy: full }`, /yaml:6: .*no limit.*minRecall/],
  [
    'a percentage for a share',
    `${SCENARIOS}gates:\n  - { strategy: full, minRecall: 90 }`,
    /yaml:6: .*from 0 to 1/,
  ],
  ['a missing prompt', `${SCENARIOS}systemFile: gone.md`, /yaml:5: .*gone.md: no such file/],
  ['a missing window', `${SCENARIOS}strategies: [compact]`, /yaml:5: .*contextWindow/],
])('%s exits 2 before any call', async (_, rest, message) => {
  expect((await refused(rest)).stderr).toMatch(message);
});

test('a scenario that fails to load names its own file and line', async () => {
  const files = { 'bad.yaml': 'name: bad\nturns:\n  - user: Hello\n    expct: hi\n' };
  expect((await refused(`${SCENARIOS}  - ./bad.yaml`, [], files)).stderr).toMatch(/bad.yaml:4: .*"expect"/);
});

test('a tool that is no function is refused, not left out of the count', async () => {
  const files = { 'tools.yaml': 'tools:\n  - { name: fine }\n  - { type: web_search }\n' };
  expect((await refused(`${SCENARIOS}toolsFile: tools.yaml`, [], files)).stderr).toContain('tools.yaml:3');
});

test.each([
  ['--scenario favourite-color', 'Did you mean "favourite-colour"'],
  ['--scenario favourite-colour --scenario gone', 'no scenario named "gone"'],
  ['--tag gone', 'no tag named "gone"'],
  ['--tag starter --scenario other', 'No scenario matches both'],
  ['--strategy gone', 'Use one of: full, window'],
  ['--model gone', 'Use one of: mock'],
  ['--dry-run', 'Use one of them'],
  ['--refresh --strategy window', '--refresh cannot'],
  ['--refresh --shard 1/2', '--refresh cannot'],
  ['--update-baseline --shard 1/2', 'needs the whole suite'],
  ['--update-baseline --tag starter', 'needs the whole suite'],
  ['--shard 0/2', 'from 1 to N'],
  ['--shard 3/2', 'from 1 to N'],
  ['--concurrency 1.5', 'whole number'],
  ['--max-cost lots', 'US dollars'],
  ['--baseline gone.json', '--update-baseline'],
  ['--baseline cut.json', 'damaged'],
  ['--out cut.json/reports', 'Cannot write to'],
  ['--recrod', 'Did you mean --record'],
])('%s exits 2 before any call', async (flags, message) => {
  const suite = `${SCENARIOS}  - ${JSON.stringify(chat('other', 'teal'))}\n${WINDOW}`;
  const { stderr } = await refused(suite, flags.split(' '), {
    'cut.json': '{ "format": "ctxbench-baseline", ',
  });
  expect(stderr).toContain(message);
});

test('--update-baseline does not replace a file that is no baseline', async () => {
  const { user } = await refused(SCENARIOS, ['--update-baseline', '--baseline', 'ctxbench.yaml']);
  expect(user.read('ctxbench.yaml')).toContain(SCENARIOS);
});

test('no model, no suite and no command each say what to do', async () => {
  const user = project({ 'bare.yaml': SCENARIOS });
  expect(await user.run(['run', 'bare.yaml'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/bare.yaml:1: .*--dry-run/),
  });
  expect(await user.run(['run', 'bare.yaml', '--refresh'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/needs --record/),
  });
  expect(await user.run(['run'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/ctxbench init/) });
  expect(await user.run([])).toMatchObject({ code: 2, stderr: expect.stringMatching(/Usage: ctxbench/) });
  expect(await user.run(['--help'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/Exit codes/) });
});

test('a byte-order mark, CRLF, empty lists and names that look like numbers mean what was typed', async () => {
  const suite = `models:\n${SCENARIOS}strategies:\n  - { use: window, name: 007, maxUserTurns: 5 }\ngates:\n  - { strategy: 007, minRetention: 1 }\n`;
  const user = project({ 'ctxbench.yaml': `\ufeff${suite.replaceAll('\n', '\r\n')}` });
  expect(await user.run(['run', '--dry-run'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1 check passed/),
  });
  expect(user.csv('results/summary.csv')[1].strategy).toBe('007');
});
