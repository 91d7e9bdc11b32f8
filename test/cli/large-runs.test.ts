// The command writes a large run a scenario at a time, and the library holds it whole. Both must give the same files.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readResults, run } from '../../index.ts';
import { project } from '../support/cli.ts';
import { unwrapped } from './suites.ts';

const KEY = 'option-8c1f5a27d0';
const REPORTS = [
  'summary.csv',
  'probes.csv',
  'findings.csv',
  'categories.csv',
  'report.md',
  'junit.xml',
  'report.html',
];

/** A LongMemEval item. Its turns are hidden in report.md, and the first one holds the answer. */
const history = (at) => ({
  question_id: `q${at}`,
  question_type: 'single-session-user',
  question: 'What is my code?',
  question_date: '2023/05/01 (Mon) 10:00',
  answer: `K${7000 + at}`,
  haystack_dates: ['2023/04/10 (Mon) 23:07'],
  haystack_sessions: [
    Array.from({ length: 160 }, (_, line) => ({
      role: line % 2 ? 'assistant' : 'user',
      content: line === 0 ? `My code is K${7000 + at}.` : `Line ${line} of “chat” ${at}.`,
      has_answer: line === 0,
    })),
  ],
});

/** Forty scenarios of about one size, which play over 30,000 messages. */
function largeProject(maxUserTurns = 5) {
  const user = project({
    'histories.json': Array.from({ length: 36 }, (_, at) => history(at)),
    'own.mjs': `export default (messages, { options, report }) => {
      if (messages.length === 4) report('over-budget', 'sent with ' + options.api_key);
      return messages;
    };`,
  });
  const setWindow = (maxUserTurns) =>
    user.write({
      'ctxbench.yaml': {
        models: ['claude-sonnet-4-5'],
        scenarios: [
          { generate: 'needle', turns: 60, count: 4 },
          { from: 'longmemeval', file: 'histories.json' },
        ],
        strategies: [
          { use: 'window', maxUserTurns },
          { use: 'summary', maxMessages: 60 },
          { use: 'token-window', maxTokens: 900 },
          { use: './own.mjs', api_key: KEY },
        ],
      },
    });
  setWindow(maxUserTurns);
  return { user, setWindow };
}

const untimed = (user, out) => ({
  ...Object.fromEntries(REPORTS.map((name) => [name, user.read(`${out}/${name}`)])),
  results: user.read(`${out}/results.json`).replace(/,"strategyMs":[\d.]+/g, ''),
  calls: user.csv(`${out}/calls.csv`).map((row) => Object.values({ ...row, strategy_ms: '' }).join()),
});

test('a large run gives the same files from the command on any threads, from the library and from report', async () => {
  const { user } = largeProject();
  const suite = join(user.dir, 'ctxbench.yaml');
  const { results } = await run({ suite, dryRun: true, workers: 1, out: join(user.dir, 'whole') });
  const whole = untimed(user, 'whole');
  expect(whole['findings.csv']).toContain('sent with [redacted]');
  expect(readResults(join(user.dir, 'whole/results.json'))).toEqual(results);

  for (const workers of ['1', '2']) {
    expect((await user.run(['run', '--dry-run', '--workers', workers, '--out', workers])).code).toBe(0);
    expect(untimed(user, workers)).toEqual(whole);
    expect(readdirSync(join(user.dir, workers))).toEqual(readdirSync(join(user.dir, 'whole')));
  }
  expect((await user.run(['report', '2', '--out', 'again'])).code).toBe(0);
  expect(untimed(user, 'again')).toEqual(whole);
});

test('a baseline names the fact that a large run has lost', async () => {
  const { user, setWindow } = largeProject(100);
  await user.run(['run', '--dry-run', '--update-baseline', '--workers', '2']);
  setWindow(5);
  const { code } = await user.run(['run', '--dry-run', '--baseline', 'baseline.json', '--workers', '2']);
  expect(code).toBe(1);
  expect(user.read('results/junit.xml').match(/No longer retained: .*My code is K70\d\d/g)).toHaveLength(36);
});

test('a large run whose results cannot be put in place saves them elsewhere, and leaves no draft', async () => {
  const { user } = largeProject();
  for (const folder of ['results/results.json', 'tmp'])
    mkdirSync(join(user.dir, folder), { recursive: true });
  const { code, stderr } = await user.run(['run', '--dry-run'], { TMPDIR: join(user.dir, 'tmp') });
  expect(code).toBe(3);
  expect(readdirSync(join(user.dir, 'results'))).toEqual(['results.json']);
  const [, saved] = /saved in (\S+)\./.exec(unwrapped(stderr));
  expect(readResults(join(saved, 'results.json')).conversations).toHaveLength(40 * 5);
});

test.each([
  ['exits', 'process.exit(0)', []],
  ['is killed', "process.kill(process.pid, 'SIGKILL')", [expect.stringMatching(/draft$/)]],
])('the draft of a run that %s is gone by the next run', async (_, ending, left) => {
  const { user } = largeProject();
  user.write({
    'own.mjs': `export default (messages) => (messages[1].content.includes('K7030') ? ${ending} : messages);`,
  });
  await user.run(['run', '--dry-run', '--workers', '1']);
  expect(readdirSync(join(user.dir, 'results'))).toEqual(left);
  await user.run(['run', '--dry-run', '--strategy', 'full']);
  expect(readdirSync(join(user.dir, 'results')).filter((name) => name.endsWith('draft'))).toEqual([]);
});
