import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { project } from '../support/cli.ts';
import { playSuite, scratchFolder } from '../support/play.ts';
import { errorOf, inlineAgent, oneTurn } from './support.ts';

const errorWith = async (agent, scenario = oneTurn) =>
  errorOf((await playSuite({ scenarios: [scenario], strategies: [agent] }))[0]);

test.each([
  [
    "console.error('no config'); console.log('Loading...'); return chat();",
    /wrote "Loading\.\.\." to stdout/,
  ],
  ['await chat(); return 7;', /wrote "{\\"reply\\":7}" to stdout/],
  [
    "console.error('x'.repeat(1e5)); throw new Error('boom');",
    /exited with code 1 before it replied.*stderr.*boom/s,
  ],
  ["process.kill(process.pid, 'SIGKILL');", /was ended by SIGKILL/],
  ["return 'Hello.';", /replied without calling the model/],
])('%s is a clear error', async (turn, message) => {
  const error = await errorWith(inlineAgent(turn));
  expect(error).toMatch(message);
  expect(error.length).toBeLessThan(2500);
});

test('silence is an error that shows what the agent last said', async () => {
  const agent = inlineAgent(
    "console.error('waiting for a lock'); await new Promise(() => setInterval(() => {}, 99));",
    { timeout: 3 },
  );
  expect(await errorWith(agent)).toMatch(/silent for 3 s.*waiting for a lock/s);
});

test('a missing program is a clear error, and no shell reads the command', async () => {
  const marker = join(scratchFolder(), 'made');
  expect(await errorWith({ use: 'agent', command: ['no-such-program'] })).toContain(
    '"no-such-program" was not found',
  );
  expect(await errorWith({ use: 'agent', command: [`touch ${marker}`] })).toContain('No shell is involved');
  expect(existsSync(marker)).toBe(false);
});

test('any text reaches the agent as one line', async () => {
  const text = 'a\nb\u2028c "d" 日本 📦';
  const agent = inlineAgent(
    `if (question !== ${JSON.stringify(text)}) throw new Error(question); return chat();`,
  );
  expect(await errorWith(agent, { ...oneTurn, turns: [{ user: text }] })).toBe('finished');
});

/** An agent that ignores SIGTERM and the end of its input, with a child that does the same. */
function stubborn(turn: string, entry = {}) {
  const file = join(scratchFolder(), 'pids');
  const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 99);";
  const start = `${stay}
    const child = (await import('node:child_process')).spawn(process.execPath, ['--eval', ${JSON.stringify(stay)}], { stdio: 'inherit' });
    (await import('node:fs')).writeFileSync(${JSON.stringify(file)}, JSON.stringify([process.pid, child.pid]));`;
  const pids = () => JSON.parse(readFileSync(file, 'utf8'));
  const isRunning = (pid) => {
    try {
      return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
    } catch {
      return false;
    }
  };
  const wait = { timeout: 20_000 };
  return {
    agent: inlineAgent(turn, entry, start),
    started: () => vi.waitFor(() => expect(pids().filter(isRunning)).toHaveLength(2), wait),
    ended: () => vi.waitFor(() => expect(pids().filter(isRunning)).toEqual([]), wait),
  };
}

const HANG = 'await new Promise(() => {});';

test.each([
  ['success', 'return chat();', {}],
  ['a crash', 'process.exit(1);', {}],
  ['a timeout', HANG, { timeout: 3 }],
])('the agent and its children are ended after %s', async (_, turn, entry) => {
  const { agent, ended } = stubborn(turn, entry);
  await errorWith(agent);
  await ended();
});

test('the agent and its children are ended when the run is stopped', async () => {
  const { agent, started, ended } = stubborn(HANG);
  const controller = new AbortController();
  const playing = playSuite({ scenarios: [oneTurn], strategies: [agent] }, { signal: controller.signal });
  await started();
  controller.abort();
  expect((await playing)[0].outcome).toMatchObject({ cause: 'interrupted' });
  await ended();
});

test.each(['SIGINT', 'SIGKILL'] as const)(
  'the agent and its children are ended when the command gets %s',
  async (signal) => {
    const { agent, started, ended } = stubborn(HANG);
    const folder = project({ 'ctxbench.yaml': { scenarios: [oneTurn], strategies: [agent] } });
    const { child, finished } = folder.start(['run', '--dry-run']);
    await started();
    child.kill(signal);
    await finished;
    await ended();
  },
);
