import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { MOCK_KEY } from '../support/mock-server.ts';
import { chat, has, PRICE, remembers, serve, windowOf } from './suites.ts';

const REPORTS = [
  'results.json',
  'report.html',
  'report.md',
  'junit.xml',
  'summary.csv',
  'probes.csv',
  'calls.csv',
];

test('a three-turn window sends U3 A3 U4 A4 U5 and loses the colour at turn 4', async () => {
  const { server, model } = await serve();
  const user = project({
    'ctxbench.yaml': { models: [model], scenarios: ['favourite-colour'], strategies: [windowOf(3)] },
  });
  const { code, stdout } = await user.run(['run', '--record']);

  expect(code).toBe(0);
  expect(stdout).toMatch(/^recent .*0%/m);
  const [whole, cut] = server.requests
    .filter(({ messages }) => messages.at(-1).content.startsWith('Which colour'))
    .map(({ messages }) => messages.map(({ role, content }) => (role === 'user' ? content : role)))
    .sort((a, b) => b.length - a.length);
  expect(whole).toHaveLength(10);
  expect(cut).toEqual(['system', ...whole.slice(5)]);
  expect(user.csv('results/probes.csv')).toMatchObject([
    { strategy: 'full', recalled: 'true', evidence: 'verbatim', lost_at_turn: '', cause: '' },
    { strategy: 'recent', recalled: 'false', evidence: 'lost', lost_at_turn: '4', cause: 'strategy' },
  ]);
  expect(Object.keys(user.contents('results'))).toEqual(expect.arrayContaining(REPORTS));
});

test('Gemini summarises for Anthropic, and its tokens are overhead', async () => {
  const { server } = await serve(({ provider }) =>
    provider === 'gemini' ? { text: 'GIST OF THE TRIP', usage: { input: 700, output: 30 } } : 'Noted.',
  );
  const summary = { use: 'summary', maxMessages: 6, keepRecent: 4, model: 'gemini-3.5-flash-lite' };
  const user = project({
    'ctxbench.yaml': { models: ['claude-haiku-5-5'], scenarios: ['japan-trip'], strategies: [summary] },
  });
  expect((await user.run(['run', '--record'], server.env)).code).toBe(0);

  const sent = server.requests
    .filter(({ provider }) => provider === 'anthropic')
    .map(({ messages }) => messages);
  const questions = sent.find((messages) => messages.length === 10).filter(({ role }) => role === 'user');
  const summarised = sent.findLast((messages) => JSON.stringify(messages).includes('GIST OF THE TRIP'));
  const log = JSON.parse(user.read('results/results.json'));
  const atTurn5 = log.conversations[1].calls.find((call) => call.turn === 5 && call.purpose === 'reply');
  // The system prompt, then S1 A2 U3 A3 U4 A4 U5.
  expect(atTurn5.messages).toBe(8);
  const text = summarised.map(({ content }) => content).join('\n');
  expect(questions.map(({ content }) => text.includes(content))).toEqual([false, false, true, true, true]);
  expect(text.match(/Noted\./g)).toHaveLength(3);
  expect(user.csv('results/summary.csv').map((row) => row.overhead_tokens)).toEqual(['0', '730']);
});

test.each(['anthropic', 'openai', 'openai-chat', 'gemini'])(
  'replaying %s with no server and no key gives the recorded figures, and no file holds the key',
  async (provider) => {
    const { server } = await serve((request) => ({ text: remembers(request), delayMs: 5 }));
    const models = [{ id: 'mock', provider, price: PRICE }];
    const user = project({
      'ctxbench.yaml': { models, scenarios: [chat('a', 'teal')], strategies: [windowOf(3)] },
    });
    const recorded = await user.run(['run', '--record', '--out', 'live'], server.env);
    await server.close();
    const { ANTHROPIC_BASE_URL, OPENAI_BASE_URL, GOOGLE_GEMINI_BASE_URL } = server.env;
    const replayed = await user.run(['run'], { ANTHROPIC_BASE_URL, OPENAI_BASE_URL, GOOGLE_GEMINI_BASE_URL });

    expect([recorded.code, replayed.code]).toEqual([0, 0]);
    expect(JSON.stringify(server.requests[0].headers)).toContain(MOCK_KEY);
    expect(user.csv('results/summary.csv')[0].latency_p50_ms).toMatch(/^[1-9]/);
    expect(user.read('results/summary.csv')).toBe(user.read('live/summary.csv'));
    expect(user.read('results/probes.csv')).toBe(user.read('live/probes.csv'));
    expect(JSON.stringify([user.contents(), recorded])).not.toContain(MOCK_KEY);
  },
);

test('a dry run needs no model, and leaves recall empty', async () => {
  const user = project({ 'ctxbench.yaml': { scenarios: ['favourite-colour'], strategies: [windowOf(3)] } });
  expect((await user.run(['run', '--dry-run'])).code).toBe(0);
  expect(user.csv('results/summary.csv')).toMatchObject([
    { strategy: 'full', recall: '', retention: '1', cost_usd: '' },
    { strategy: 'recent', recall: '', retention: '0' },
  ]);
  expect(has(user, 'fixtures')).toBe(false);
});

test("paths in a suite are relative to it, and --out keeps the user's files", async () => {
  const { server, model } = await serve();
  const user = project({
    'evals/suite.json': {
      models: [model],
      systemFile: 'prompt.md',
      toolsFile: 'tools.json',
      scenarios: [
        './chats/*.yaml',
        chat('own', 'red', { system: 'Own prompt.', tools: [{ name: 'own_tool' }] }),
      ],
    },
    'evals/prompt.md': '\ufeffBe brief.\r\nBe kind.\r\n',
    'evals/tools.json': [
      { name: 'anthropic_form', input_schema: { type: 'object' } },
      { type: 'function', function: { name: 'chat_form' } },
      { type: 'function', name: 'responses_form', parameters: { type: 'object' } },
    ],
    'evals/chats/bare.yaml': chat('bare', 'teal'),
    'results/notes.txt': 'mine',
  });
  expect((await user.run(['run', 'evals/suite.json', '--record'])).code).toBe(0);

  const setupOf = (colour) => {
    const { messages, tools } = server.requests.find((request) =>
      request.messages[1]?.content.startsWith(colour),
    );
    return [messages[0].content, ...tools.map(({ name }) => name)];
  };
  expect(setupOf('teal')).toEqual(['Be brief.\nBe kind.', 'anthropic_form', 'chat_form', 'responses_form']);
  expect(setupOf('red')).toEqual(['Own prompt.', 'own_tool']);
  expect(has(user, 'evals/fixtures')).toBe(true);
  expect(user.read('results/notes.txt')).toBe('mine');
});

test('filters keep the control, and drop the gates of rows that they removed', async () => {
  const user = project({
    'ctxbench.yaml': {
      models: ['claude-haiku-5-5', 'gpt-6-luna'],
      scenarios: [chat('a', 'teal', { tags: ['x'] }), chat('b', 'red', { tags: ['x'] }), chat('c', 'blue')],
      strategies: ['full', windowOf(3), { use: 'window', name: 'wide', maxUserTurns: 5 }],
      gates: [
        { strategy: 'recent', minRetention: 1 },
        { strategy: 'wide', model: 'claude-haiku-5-5', maxCostUsd: 0 },
        { strategy: 'wide', minRetention: 1 },
      ],
    },
  });
  const filters = [
    '--tag',
    'x',
    '--scenario',
    'a',
    '--scenario',
    'c',
    '--strategy',
    'wide',
    '--model',
    'gpt-6-luna',
  ];
  const { code, stdout } = await user.run(['run', '--dry-run', ...filters]);

  expect(code).toBe(0);
  expect(stdout).toContain('1 check passed');
  expect(user.csv('results/probes.csv')).toMatchObject([
    { scenario: 'a', model: 'gpt-6-luna', strategy: 'full' },
    { scenario: 'a', model: 'gpt-6-luna', strategy: 'wide' },
  ]);
});

test('a missed gate exits 1, an error wins with 3, and both write the reports', async () => {
  const suite = { scenarios: [chat('a', 'teal')], gates: [{ strategy: 'recent', minRetention: 0.9 }] };
  const user = project({
    'gate.yaml': { ...suite, strategies: [windowOf(3)] },
    'error.yaml': { ...suite, strategies: [windowOf(3), './broken.mjs'] },
    'broken.mjs': 'export default () => { throw new Error("out of order"); };',
  });
  const gate = await user.run(['run', 'gate.yaml', '--dry-run', '--out', 'gate']);
  const error = await user.run(['run', 'error.yaml', '--dry-run', '--out', 'error']);

  expect([gate.code, error.code]).toEqual([1, 3]);
  expect(error.stdout).toContain('out of order');
  expect(user.read('gate/junit.xml')).toContain('<failure');
  expect(user.read('error/junit.xml')).toContain('<error');
  expect(has(user, 'gate/report.html') && has(user, 'error/report.html')).toBe(true);
});

test('a damaged fixture exits 2 with its name and no stack', async () => {
  const { model } = await serve();
  const user = project({ 'ctxbench.yaml': { models: [model], scenarios: [chat('a', 'teal')] } });
  await user.run(['run', '--record']);
  user.write({ 'fixtures/a.jsonl': `<<<<<<< ours\n${user.read('fixtures/a.jsonl')}` });
  const { code, stderr } = await user.run(['run']);
  expect(code).toBe(2);
  expect(stderr).toContain('a.jsonl');
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a gate on a server-side strategy goes with the only model that it applies to', async () => {
  const suite = (models) => ({
    'ctxbench.yaml': {
      models,
      scenarios: [chat('a', 'teal')],
      strategies: [{ use: 'openai-compaction', compactThreshold: 2000 }],
      gates: [{ strategy: 'openai-compaction', minRetention: 1 }],
    },
  });
  const args = ['run', '--dry-run', '--model', 'claude-haiku-5-5'];
  expect((await project(suite(['claude-haiku-5-5', 'gpt-6-luna'])).run(args)).code).toBe(0);
  expect((await project(suite(['claude-haiku-5-5'])).run(args)).code).toBe(1);
});
