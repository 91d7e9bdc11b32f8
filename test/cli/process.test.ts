import { once } from 'node:events';
import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { chat, has, remembers, serve } from './suites.ts';

const scenarios = [chat('a', 'teal')];

test.each([
  ['SIGINT', 3],
  ['SIGTERM', 3],
  ['SIGKILL', null],
])('%s during recording loses no finished call', async (signal, code) => {
  const { server, model } = await serve();
  const user = project({ 'ctxbench.yaml': { models: [model], scenarios } });
  const { child, finished } = user.start(['run', '--record', '--update-baseline']);
  server.respond = (request) => {
    if (!request.messages.at(-1).content.startsWith('I bake')) return remembers(request);
    child.kill(signal);
    return new Promise(() => {});
  };
  expect((await finished).code).toBe(code);
  expect(has(user, 'results/report.html')).toBe(signal !== 'SIGKILL');
  expect(has(user, 'baseline.json')).toBe(false);

  server.respond = remembers;
  expect(await user.run(['run', '--record'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Made 2 live calls/),
  });
  expect((await user.run(['run'])).code).toBe(0);
});

test('a second Ctrl-C quits at once', async () => {
  const user = project({
    'ctxbench.yaml': { scenarios, strategies: ['./slow.mjs'] },
    'slow.mjs': `console.log('loading'); await new Promise((done) => setTimeout(done, 25_000));`,
  });
  const { child, finished } = user.start(['run', '--dry-run']);
  await once(child.stdout, 'data');
  const pressing = setInterval(() => child.kill('SIGINT'), 50);
  expect(await finished.finally(() => clearInterval(pressing))).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/Stopping/),
  });
});

const withStrategy = (source) =>
  project({ 'ctxbench.yaml': { scenarios, strategies: ['./own.mjs'] }, 'own.mjs': source });

test('a timer left by a strategy does not hold the command, and piped output is whole', async () => {
  const user = withStrategy(`
    setInterval(() => {}, 1000);
    console.log('x'.repeat(2_000_000));
    export default (messages) => messages;`);
  const { code, stdout } = await user.run(['run', '--dry-run']);
  expect(code).toBe(0);
  expect(stdout.length).toBeGreaterThan(2_000_000);
  expect(stdout).toMatch(/report\.html\n$/);
});

test('a strategy that exits the process is no pass', async () => {
  const user = withStrategy('export default () => process.exit(0);');
  expect(await user.run(['run', '--dry-run'])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/ended before the run/),
  });
});

test("a strategy's stray rejection is an error, not a failed gate", async () => {
  const user = withStrategy(
    `export default (messages) => { Promise.reject(new Error('stray')); return messages; };`,
  );
  expect(await user.run(['run', '--dry-run'])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/stray/),
  });
  expect(has(user, 'results/report.html')).toBe(true);
});

test('a closed pipe does not change the exit code', async () => {
  const user = project({ 'ctxbench.yaml': { scenarios } });
  const { child, finished } = user.start(['run', '--dry-run']);
  child.stdout.destroy();
  expect((await finished).code).toBe(0);
});
