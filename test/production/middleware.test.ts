import { createOpenAI } from '@ai-sdk/openai';
import { HumanMessage } from '@langchain/core/messages';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, stepCountIs, streamText, wrapLanguageModel } from 'ai';
import { createAgent, initChatModel, tool } from 'langchain';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { contextMiddleware as aiSdkMiddleware } from '../../ai-sdk.ts';
import { contextMiddleware as langchainMiddleware } from '../../langchain.ts';
import { isSummaryCall } from '../strategies/conversations.ts';
import { png } from '../support/images.ts';
import { MOCK_KEY } from '../support/mock-server.ts';
import {
  aiSdkClaude,
  CLAUDE,
  chat,
  langchainClaude,
  SIX_FOUR,
  serve,
  summariser,
  toLangChain,
} from './support.ts';

const wrapped = (server, entry, settings?) =>
  wrapLanguageModel({ model: aiSdkClaude(server), middleware: aiSdkMiddleware(entry, settings) });

/** Each gives a function that sends a chat, under a conversation's id if it is given one. */
const FRAMEWORKS = {
  'AI SDK': (server, entry, settings?) => {
    const model = wrapped(server, entry, settings);
    return ([{ content: system }, ...messages], conversationId?) =>
      generateText({ model, system, messages, providerOptions: { ctxbench: { conversationId } } });
  },
  LangChain: (server, entry, settings?) => {
    const middleware = [langchainMiddleware(entry, settings)];
    return ([{ content: systemPrompt }, ...messages], thread_id?) =>
      createAgent({ model: langchainClaude(server), systemPrompt, middleware }).invoke(
        { messages: messages.map(toLangChain) },
        { configurable: { thread_id } },
      );
  },
};

const said = ({ messages }) =>
  messages
    .map(({ content }) => content)
    .join(' ')
    .replace(/\s+/g, ' ');
/** All of them open with the same question. */
const chatOf = (name, turns) =>
  chat(turns).map((message, at) =>
    at < 2 ? message : { ...message, content: `${name}:${message.content}` },
  );

describe.each(Object.entries(FRAMEWORKS))('%s', (_, connect) => {
  test('conversations at the same time are not mixed, and each pays for its own summaries once', async () => {
    const server = await serve((request) =>
      isSummaryCall(request) ? [...new Set(said(request).match(/\w+(?=:[UA]\d)/g))].join() : 'OK',
    );
    const send = connect(server, SIX_FOUR);
    const names = ['ana', 'ben', 'cy'];
    for (let turn = 1; turn <= 8; turn++) await Promise.all(names.map((name) => send(chatOf(name, turn))));
    const alone = summariser();
    const sendAlone = connect(await serve(), SIX_FOUR, alone);
    for (let turn = 1; turn <= 8; turn++) await sendAlone(chatOf('ana', turn));

    expect(server.requests.filter(isSummaryCall)).toHaveLength(names.length * alone.calls.length);
    for (const request of server.requests)
      expect(names.filter((name) => said(request).includes(name)).length).toBeLessThan(2);
    expect(said(server.requests.at(-1))).toMatch(/^P (\w+)\s+\1\b.* \1:U8$/s);
  });

  test('the same words under two ids are two conversations', async () => {
    const { calls, callModel } = summariser();
    const send = connect(await serve(), SIX_FOUR, { callModel });
    for (const id of ['a', 'b', 'a', 'b']) await send(chat(4), id);
    expect(calls).toHaveLength(2);
  });

  test('agents that get one question under different prompts do not take over each other', async () => {
    const waits = [];
    const use = (messages, { now, lastRequestAt }) => {
      if (messages.length > 2) waits.push(now - lastRequestAt);
      return messages;
    };
    let time = 0;
    const send = connect(await serve(), { use }, { now: () => ++time });
    for (const turns of [1, 2])
      for (const name of ['Critic', 'Writer'])
        await send(chatOf(name, turns).with(0, { role: 'system', content: name }));
    expect(waits).toEqual([2, 2]);
  });

  test('the conversation unused for longest is forgotten', async () => {
    const { calls, callModel } = summariser();
    const send = connect(await serve(), SIX_FOUR, { callModel, maxConversations: 2 });
    for (const id of ['a', 'b', 'a', 'c', 'a']) await send(chat(4), id);
    expect(calls).toHaveLength(3);
    await send(chat(4), 'b');
    expect(calls).toHaveLength(4);
  });

  test('a clock in the system prompt and an edited question cost no summary', async () => {
    const { calls, callModel } = summariser();
    const server = await serve();
    const send = connect(server, SIX_FOUR, { callModel });
    await send(chat(4, 'At one.').with(-1, { role: 'user', content: 'A typo' }));
    await send(chat(4, 'At two.'));
    await send(chat(5, 'At three.'));
    expect([calls.length, said(server.requests.at(-1))]).toEqual([1, 'At three. S1 A2 U3 A3 U4 A4 U5']);
  });

  test("a summary by the framework's own model that reaches its cap is reported", async () => {
    const findings = [];
    const server = await serve((request) => (isSummaryCall(request) ? { text: 'S', stop: 'cut-off' } : 'OK'));
    await connect(server, SIX_FOUR, { onFinding: ({ kind }) => findings.push(kind) })(chat(4));
    expect(findings).toEqual(['summary-cut-off']);
  });

  test('server-side edits go with their beta', async () => {
    const server = await serve();
    await connect(server, { use: 'anthropic-edits', edits: [{ type: 'clear_tool_uses_20250919' }] })(chat(1));
    expect(server.requests[0].headers['anthropic-beta']).toContain('context-management-2025-06-27');
  });
});

test("AI SDK: a stream's token count reaches the strategy, and an image passes through an edit", async () => {
  const server = await serve(() => ({ text: 'OK', usage: { input: 777 } }));
  const seen = [];
  const use = (messages, { lastInputTokens }) => {
    seen.push([lastInputTokens, messages[0].content, messages[0].imageTokens]);
    return messages.map((message) => ({ ...message, content: message.content.replace('U1', 'Edited') }));
  };
  const model = wrapped(server, { use }, { onFinding() {} });
  const image = Buffer.from(png(280, 280), 'base64');
  const first = {
    role: 'user',
    content: [
      { type: 'text', text: 'U1' },
      { type: 'file', mediaType: 'image', data: image },
    ],
  };
  await streamText({ model, messages: [first] }).text;
  await streamText({ model, messages: [first, ...chat(2).slice(2)] }).text;
  expect(seen).toEqual([
    [undefined, 'U1\n[image]', 100],
    [777, expect.stringContaining('[image]'), 100],
  ]);
  expect(server.requests[1].body.messages[0].content).toMatchObject([
    { text: 'Edited' },
    { source: { data: png(280, 280) } },
  ]);
});

test('AI SDK: a reasoning file counts as reasoning, and a custom part stays', async () => {
  const seen = [];
  const use = (messages) => {
    seen.push(messages[1]);
    return messages;
  };
  const content = [
    { type: 'reasoning-file', mediaType: 'image/png', data: { type: 'data', data: png(28, 28) } },
    { type: 'custom', kind: 'openai.compaction' },
    { type: 'text', text: 'A1' },
  ];
  const asked = (text) => ({ role: 'user', content: [{ type: 'text', text }] });
  const { prompt } = await aiSdkMiddleware({ use }, { onFinding() {} }).transformParams({
    params: { prompt: [asked('U1'), { role: 'assistant', content }, asked('U2')] },
    model: { modelId: 'gpt-5.4', provider: 'openai.responses' },
  });
  expect(seen.at(-1)).toMatchObject({ content: 'A1', native: { reasoning: '' } });
  expect(prompt[1].content).toEqual(content);
});

test('LangChain: a tool loop is cut for the model, while the state and the stream keep to the conversation', async () => {
  let step = 0;
  const server = await serve((request) => {
    if (isSummaryCall(request)) return 'Notes';
    return ++step < 5
      ? { reasoning: 'Hmm.', toolCalls: [{ name: 'look', id: `c${step}` }], extra: { id: `reply${step}` } }
      : 'Done';
  });
  const look = tool(() => 'Result', { name: 'look', description: 'Looks.', schema: z.object({}) });
  const agent = createAgent({
    model: langchainClaude(server),
    tools: [look],
    middleware: [langchainMiddleware(SIX_FOUR)],
  });
  let [streamed, state] = ['', undefined];
  for await (const [mode, chunk] of await agent.stream(
    { messages: [new HumanMessage('Go')] },
    { streamMode: ['messages', 'values'] },
  )) {
    if (mode === 'values') state = chunk;
    else streamed += chunk[0].text;
  }
  expect(said(server.requests.at(-1))).toContain('Notes');
  expect(state.messages).toHaveLength(10);
  expect(streamed).toBe(`${'Result'.repeat(4)}Done`);
});

test('LangChain: a model that was named as text is recognised', async () => {
  const server = await serve();
  const model = await initChatModel(`anthropic:${CLAUDE}`, { anthropicApiUrl: server.url, apiKey: MOCK_KEY });
  await createAgent({ model, systemPrompt: 'P', middleware: [langchainMiddleware('full')] }).invoke({
    messages: 'Hi',
  });
  const cache_control = { type: 'ephemeral' };
  expect(server.requests[0].body).toMatchObject({ system: [{ text: 'P', cache_control }], cache_control });
});

describe("on OpenAI's Responses API, an edited reply of a tool loop goes without its reasoning and item ids", () => {
  const look = { name: 'look', description: 'Looks.' };
  const entry = {
    use: (messages) =>
      messages.map((message) => (message.content === 'Step 1' ? { ...message, content: 'Edited' } : message)),
  };
  const settings = { onFinding() {} };

  test.each([
    [
      'AI SDK',
      (baseURL) =>
        streamText({
          model: wrapLanguageModel({
            model: createOpenAI({ baseURL, apiKey: MOCK_KEY })('gpt-5.4'),
            middleware: aiSdkMiddleware(entry, settings),
          }),
          prompt: 'Go',
          tools: { look: { inputSchema: z.object({}), execute: () => 'Result' } },
          stopWhen: stepCountIs(3),
        }).text,
    ],
    [
      'LangChain',
      (baseURL) =>
        createAgent({
          model: new ChatOpenAI({
            model: 'gpt-5.4',
            apiKey: MOCK_KEY,
            useResponsesApi: true,
            configuration: { baseURL },
          }),
          tools: [tool(() => 'Result', { ...look, schema: z.object({}) })],
          middleware: [langchainMiddleware(entry, settings)],
        }).invoke({ messages: 'Go' }),
    ],
  ])('%s', async (_, run) => {
    const server = await serve(({ index }) =>
      index < 2
        ? { reasoning: 'Hmm.', text: `Step ${index + 1}`, toolCalls: [{ name: 'look', id: `c${index}` }] }
        : 'Done',
    );
    await run(`${server.url}/v1`);
    const [, reply, call, result, next] = server.requests[2].body.input;
    const text = typeof reply.content === 'string' ? reply.content : reply.content[0].text;
    expect([text, call.call_id, result.output]).toEqual(['Edited', 'c0', 'Result']);
    expect([reply.id, call.id]).toEqual([undefined, undefined]);
    expect(next.id).toMatch(/^rs_/);
  });
});
