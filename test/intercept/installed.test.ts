import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../harness/input/package-file.ts';
import { project } from '../support/cli.ts';
import { serve } from './clients.ts';

/** A user's folder with a copy of the built package, which finds nock only if it is installed there. */
function install(files, { nock }) {
  const user = project({ 'package.json': { type: 'module' }, ...files });
  const modules = join(user.dir, 'node_modules');
  mkdirSync(modules);
  for (const name of readdirSync(packageFile('node_modules'))) {
    if (name.startsWith('.') || (name === 'nock' && !nock)) continue;
    symlinkSync(packageFile(`node_modules/${name}`), join(modules, name));
  }
  for (const name of ['package.json', 'dist']) {
    cpSync(packageFile(name), join(modules, 'ctxbench', name), { recursive: true });
  }
  const node = (args, env) =>
    new Promise<{ passed: boolean; output: string }>((resolve) => {
      const options = { cwd: user.dir, env: { PATH: process.env.PATH, NO_COLOR: '1', ...env } };
      execFile(process.execPath, args, options, (error, stdout, stderr) =>
        resolve({ passed: !error, output: stdout + stderr }),
      );
    });
  const vitest = (env, ...args) =>
    node(['node_modules/vitest/vitest.mjs', 'run', '--maxWorkers=2', ...args], env);
  return { ...user, node, vitest };
}

// The clients are built as the module loads, which is before nock does.
const APP = `
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
const [anthropic, openai] = [new Anthropic(), new OpenAI()];
export async function ask(question) {
  const messages = [{ role: 'user', content: question }];
  try {
    await anthropic.messages.stream({ model: 'mock', max_tokens: 9, messages }).finalText();
    return (await openai.responses.create({ model: 'mock', input: question })).output_text;
  } catch {
    return 'réponse de secours';
  }
}`;

const TESTS = `
import { withRecordedCalls } from 'ctxbench/vitest';
import { describe, expect, test } from 'vitest';
import { ask } from './app.js';
describe('app', () => {
  test.concurrent.for([1, 2])('answers', (_, { task }) =>
    withRecordedCalls(task, async () => expect(await ask(process.env.QUESTION)).toContain('réponse')));
});`;

test('parallel workers record and replay clients that were built before nock loaded', async () => {
  const server = await serve();
  const user = install({ 'app.js': APP, 'a.test.js': TESTS, 'b.test.js': TESTS }, { nock: true });
  const env = { ...server.env, QUESTION: 'Is it green?' };
  const keyless = { ...env, ANTHROPIC_API_KEY: 'none', OPENAI_API_KEY: 'none' };

  expect(await user.vitest(env)).toMatchObject({
    passed: false,
    output: expect.stringContaining('4 failed'),
  });
  expect(server.requests).toHaveLength(0);

  expect(await user.vitest({ ...env, CTXBENCH_RECORD: '1' })).toMatchObject({ passed: true });
  expect(server.requests).toHaveLength(8);
  const recorded = user.contents('fixtures');
  expect(Object.keys(recorded)).toEqual(
    Array(4).fill(expect.stringMatching(/^own-calls\/[ab]-test.*\/app-answers.*l$/)),
  );

  expect(await user.vitest(keyless)).toMatchObject({
    passed: true,
    output: expect.stringContaining('4 passed'),
  });
  const changed = await user.vitest({ ...keyless, QUESTION: 'Is it blue?' }, 'a.test.js');
  expect(changed.passed).toBe(false);
  expect(changed.output).toMatch(/recorded: .*green.*\n.*now: .*blue/);
  expect(server.requests).toHaveLength(8);
  expect(user.contents('fixtures')).toEqual(recorded);
});

test('ctxbench/vitest works without nock, until the helper is called', async () => {
  const tests = `
    import { withRecordedCalls } from 'ctxbench/vitest';
    import { expect, test } from 'vitest';
    test('names the fix', ({ task }) =>
      expect(withRecordedCalls(task, () => {})).rejects.toThrow('npm install -D nock@15'));`;
  const user = install({ 'a.test.js': tests }, { nock: false });
  expect(await user.vitest({})).toMatchObject({ passed: true, output: expect.stringContaining('1 passed') });
});

test('ctxbench/nock works under any runner', async () => {
  const server = await serve();
  const script = `
    import { withRecordedCalls } from 'ctxbench/nock';
    import { ask } from './app.js';
    console.log(await withRecordedCalls('greeting', () => ask('Hi')));`;
  const user = install({ 'app.js': APP, 'script.js': script }, { nock: true });

  for (const CTXBENCH_RECORD of ['1', '']) {
    const { output } = await user.node(['script.js'], { ...server.env, CTXBENCH_RECORD });
    expect(output).toContain('réponse 1');
  }
  expect(server.requests).toHaveLength(2);
});

const SPENDERS = `
import { runScenario, withRecordedCalls } from 'ctxbench/vitest';
import OpenAI from 'openai';
import { test } from 'vitest';
const model = { id: 'mock', baseUrl: process.env.OPENAI_BASE_URL, price: { input: 1, output: 0 } };
test('suite', ({ task }) =>
  runScenario({ name: task.file.name, turns: [{ user: task.file.name }] }, { strategy: 'full', model }));
test('own calls', ({ task }) =>
  withRecordedCalls(task, async () => {
    for (let at = 0; at < 9; at++) await new OpenAI().responses.create({ model: 'mock', input: 'Again' });
  }));`;

test.for(['forks', 'threads'])('one cap holds over all the files of a test run in %s', async (pool) => {
  const server = await serve();
  server.respond = () => ({ text: 'OK', usage: { input: 1_000_000, output: 0 } });
  const user = install(
    { 'a.test.js': SPENDERS, 'b.test.js': SPENDERS, 'c.test.js': SPENDERS },
    { nock: true },
  );
  const env = { ...server.env, CTXBENCH_RECORD: '1' };
  const { passed, output } = await user.vitest(
    env,
    `--pool=${pool}`,
    '--no-file-parallelism',
    '--testTimeout=50000',
  );
  expect([passed, server.requests.length]).toEqual([false, 5]);
  expect(output).toMatch(/this test run has spent \$2\.00, and 3,000,000 tokens .* Its cap is \$5/);
  expect(output).toContain('raise CTXBENCH_MAX_COST');
});
