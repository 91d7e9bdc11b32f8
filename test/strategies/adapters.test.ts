import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { buildSync } from 'esbuild';
import {
  AIMessage,
  ClearToolUsesEdit,
  contextEditingMiddleware,
  createAgent,
  summarizationMiddleware,
  tool,
} from 'langchain';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { createContext } from '../../strategies/index.ts';
import { folderWith, strategyOf } from './entries.ts';

for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name];

const PROMPT = { role: 'system', content: 'Answer briefly.' };
const resultOf = (query) => `Result ${query}: ${'lorem ipsum '.repeat(20)}`;
const call = (query) => ({
  id: `call-${query}`,
  type: 'function',
  function: { name: 'search', arguments: JSON.stringify({ query }) },
});
const round = (...queries) => [
  { role: 'assistant', content: '', tool_calls: queries.map(call) },
  ...queries.map((query) => ({ role: 'tool', tool_call_id: `call-${query}`, content: resultOf(query) })),
];
const turn = (number, ...rounds) => [
  { role: 'user', content: `Question ${number}` },
  ...rounds.flat(),
  { role: 'assistant', content: `Answer ${number}` },
];
const HISTORY = [
  PROMPT,
  ...turn(1, round('a'), round('b', 'c')),
  ...turn(2),
  ...turn(3, round('d'), round('e'), round('f')),
  ...turn(4, round('g')),
];
const REPLIES = HISTORY.filter(({ role }) => role === 'assistant');

const argumentsOf = (message) =>
  (message.tool_calls ?? []).map((each) => each.args ?? JSON.parse(each.function.arguments));
const comparable = (message) => [message.content ?? '', argumentsOf(message)];

class ScriptedModel extends BaseChatModel {
  requests = [];

  constructor(reply) {
    super({});
    this.reply = reply;
  }

  _llmType() {
    return 'scripted';
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    this.requests.push(messages.map((message) => [message.text, argumentsOf(message)]));
    return { generations: [{ text: '', message: this.reply(this.requests.length) }] };
  }
}

/** What a whole LangChain agent sends on HISTORY. */
async function agentRequests(middleware) {
  const model = new ScriptedModel((count) => {
    const reply = REPLIES[count - 1];
    const calls = argumentsOf(reply).map((args) => ({
      name: 'search',
      args,
      id: `call-${args.query}`,
      type: 'tool_call',
    }));
    return new AIMessage({ content: reply.content, tool_calls: calls });
  });
  const search = tool(({ query }) => resultOf(query), {
    name: 'search',
    schema: z.object({ query: z.string() }),
  });
  const agent = createAgent({
    model,
    tools: [search],
    systemPrompt: PROMPT.content,
    middleware: [middleware],
  });
  let messages = [];
  for (const question of HISTORY.filter(({ role }) => role === 'user')) {
    ({ messages } = await agent.invoke({ messages: [...messages, question] }));
  }
  return model.requests;
}

async function adapterRequests(entry, settings) {
  const context = createContext(entry, settings);
  const requests = [];
  for (const reply of REPLIES) {
    const { messages } = await context.prepare(HISTORY.slice(0, HISTORY.indexOf(reply)));
    requests.push(messages.map(comparable));
  }
  return requests;
}

const lastRequest = async (entry, history = HISTORY.slice(0, -1), settings = {}) =>
  (await createContext(entry, settings).prepare(history)).messages;

describe('the middleware adapters send what a whole LangChain agent sends', () => {
  test.each([
    { trigger: { messages: 6 }, keep: { messages: 3 } },
    { trigger: { tokens: 200 }, keep: { tokens: 90 }, summaryPrefix: 'So far:' },
  ])('langchain-summary %j', async (options) => {
    const summariser = new ScriptedModel((count) => new AIMessage(`Summary ${count}`));
    const expected = await agentRequests(summarizationMiddleware({ ...options, model: summariser }));
    const asked = [];
    const callModel = async ({ messages }) => `Summary ${asked.push(messages.map(comparable))}`;

    expect(await adapterRequests({ use: 'langchain-summary', ...options }, { callModel })).toEqual(expected);
    expect(asked).toEqual(summariser.requests);
    expect(asked.length).toBeGreaterThan(1);
  });

  test.each([
    { trigger: { tokens: 330 }, keep: { messages: 1 } },
    { trigger: { messages: 5 }, keep: { messages: 2 }, clearToolInputs: true },
  ])('langchain-context-editing %j', async (options) => {
    const expected = await agentRequests(
      contextEditingMiddleware({ edits: [new ClearToolUsesEdit(options)] }),
    );
    expect(await adapterRequests({ use: 'langchain-context-editing', ...options })).toEqual(expected);
    expect(JSON.stringify(expected)).toContain('[cleared]');
  });
});

test("langchain-summary sends a failure's text as the summary, whatever the provider's words were", async () => {
  const callModel = async () => Promise.reject(new Error(`request ${Math.random()} failed`));
  const entry = { use: 'langchain-summary', trigger: { messages: 6 }, keep: { messages: 3 } };
  const [, summary] = await lastRequest(entry, undefined, { callModel });
  expect(summary.content).toMatch(/Error generating summary: Error: the model call failed$/);
});

describe('langchain-trim', () => {
  test('by default drops the system prompt and can orphan a result', async () => {
    expect(await lastRequest({ use: 'langchain-trim', maxTokens: 55 })).toEqual([HISTORY.at(-2)]);
  });

  test('returns our own objects for what it leaves alone', async () => {
    const sent = await lastRequest({
      use: 'langchain-trim',
      maxTokens: 150,
      includeSystem: true,
      startOn: 'human',
    });
    expect(sent.map((message) => HISTORY.indexOf(message))).toEqual([0, 18, 19, 20]);
  });

  test('keeps part of a message under allowPartial', async () => {
    const history = [{ role: 'user', content: 'one\ntwo\nthree\nfour' }];
    const entry = { use: 'langchain-trim', maxTokens: 7, allowPartial: true };
    expect(await lastRequest(entry, history)).toEqual([{ role: 'user', content: 'three\nfour' }]);
  });
});

describe('ai-sdk-prune', () => {
  test('by default prunes nothing', async () => {
    expect(await lastRequest('ai-sdk-prune')).toEqual(HISTORY.slice(0, -1));
  });

  test("counts a round's results as one message", async () => {
    const sent = await lastRequest(
      { use: 'ai-sdk-prune', toolCalls: 'before-last-3-messages' },
      HISTORY.slice(0, 7),
    );
    expect(sent.map((message) => HISTORY.indexOf(message))).toEqual([0, 1, 2, 3, 4, 5, 6]);
    const pruned = await lastRequest(
      { use: 'ai-sdk-prune', toolCalls: 'before-last-2-messages' },
      HISTORY.slice(0, 7),
    );
    expect(pruned.map((message) => HISTORY.indexOf(message))).toEqual([0, 1, 4, 5, 6]);
  });

  test('removes reasoning, and keeps the text of a message that loses its call', async () => {
    const native = { provider: 'anthropic', items: [], reasoning: 'Let me think.' };
    const history = [
      { id: 'u1', role: 'user', content: 'Go.' },
      {
        id: 'a1',
        role: 'assistant',
        content: 'Looking.',
        toolCalls: [{ id: 'c', name: 'search', input: {} }],
      },
      { id: 't1', role: 'tool', content: 'Found.', toolCallId: 'c', toolName: 'search' },
      { id: 'a2', role: 'assistant', content: 'Done.', native },
      { id: 'u2', role: 'user', content: 'Thanks.' },
    ];
    const { run } = await strategyOf({ use: 'ai-sdk-prune', reasoning: 'all', toolCalls: 'all' });
    expect(run(history, { history })).toEqual([
      history[0],
      { id: 'a1', role: 'assistant', content: 'Looking.' },
      { id: 'a2', role: 'assistant', content: 'Done.' },
      history[4],
    ]);
  });
});

test('without the frameworks, built-ins run and each adapter names its install command', () => {
  const script = join(folderWith(), 'run.mjs');
  const contents = `
    import { createContext } from './index.ts';
    for (const entry of ['window', 'ai-sdk-prune', 'langchain-summary', { use: 'langchain-trim', maxTokens: 9 }]) {
      await createContext(entry).prepare([]).then(() => console.log('ran'), (error) => console.log(error.name, error.message));
    }`;
  buildSync({
    stdin: { contents, resolveDir: join(import.meta.dirname, '../../strategies') },
    outfile: script,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['ai', 'langchain', '@langchain/core', 'jiti'],
  });
  expect(execFileSync(process.execPath, [script], { encoding: 'utf8' }).trim().split('\n')).toEqual([
    'ran',
    expect.stringMatching(/^InputError .*is not installed\. Run: npm install ai$/),
    expect.stringMatching(/^InputError .*npm install langchain @langchain\/core$/),
    expect.stringMatching(/^InputError .*npm install @langchain\/core$/),
  ]);
});
