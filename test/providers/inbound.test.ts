import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import * as fc from 'fast-check';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../harness/errors/errors.ts';
import { PROVIDERS, providerOfPath } from '../../harness/providers/providers.ts';
import { send } from '../../harness/providers/send.ts';
import { MOCK_KEY, mockReplyBody, startMockServer } from '../support/mock-server.ts';
import {
  assistant,
  bodyOf,
  calling,
  failureOf,
  modelOf,
  PROVIDER_NAMES,
  result,
  system,
  user,
} from './support.ts';

const head = { path: '', headers: {} };
const messages = [{ role: 'user' as const, content: 'Hi' }];

/** Each SDK's own way of putting a stream back together. */
const REASSEMBLE = {
  anthropic: (baseURL) =>
    new Anthropic({ baseURL, apiKey: MOCK_KEY }).beta.messages
      .stream({ model: 'mock', max_tokens: 9, messages })
      .finalMessage(),
  openai: (baseURL) =>
    new OpenAI({ baseURL, apiKey: MOCK_KEY }).responses
      .stream({ model: 'mock', input: 'Hi' })
      .finalResponse(),
  'openai-chat': (baseURL) =>
    new OpenAI({ baseURL, apiKey: MOCK_KEY }).chat.completions
      .stream({ model: 'mock', messages })
      .finalChatCompletion(),
  async gemini(baseUrl) {
    const { models } = new GoogleGenAI({ apiKey: MOCK_KEY, httpOptions: { baseUrl } });
    return (await (await models.generateContentStream({ model: 'mock', contents: 'Hi' })).next()).value;
  },
};

describe.each(PROVIDER_NAMES)('%s', (provider) => {
  const { inbound } = PROVIDERS[provider];

  test('what a wire writes is read back', () => {
    const history = [
      system('Rules'),
      user('Tea?'),
      { ...calling('a', 'b'), content: 'Looking.' },
      result('a'),
      result('b', ''),
      assistant('Assam'),
      user('Thanks'),
    ];
    const tools = [
      {
        name: 'search',
        description: 'Finds',
        parameters: { type: 'object', properties: { cache_control: { type: 'string' } } },
      },
    ];
    const { settings, items } = inbound.split(bodyOf(modelOf(provider), history, { tools }), head);
    expect(inbound.messages(items)).toStrictEqual(history);
    expect(inbound.messages(history.map(PROVIDERS[provider].wire.item))).toStrictEqual(history);
    expect(inbound.tools(settings)).toEqual(tools);
    expect(inbound.server(settings)).toBeUndefined();
  });

  test('reasoning is kept with its message', () => {
    const said = { text: 'Looking.', reasoning: 'Hmm.', toolCalls: [{ name: 'search' }] };
    const { content, toolCalls, native } = PROVIDERS[provider].wire.read(
      mockReplyBody({ provider, model: 'mock', drafts: [] }, said),
    );
    const message = { role: 'assistant' as const, content, toolCalls, native };
    expect(
      inbound.messages(inbound.split(bodyOf(modelOf(provider), [user('Go'), message]), head).items),
    ).toEqual([user('Go'), message]);
  });

  test('the official SDK reassembles the events to the stored reply', async ({ onTestFinished }) => {
    const reply = {
      text: 'Crème 🍮',
      reasoning: 'Hmm.',
      toolCalls: [{ name: 'a', input: { n: [1] } }, { name: 'b' }],
      ...(provider === 'anthropic' && {
        blocks: [
          { type: 'compaction', content: 'So far', encrypted_content: 'x' },
          { type: 'redacted_thinking', data: 'y' },
        ],
        extra: {
          context_management: { applied_edits: [] },
          usage: { iterations: [{ type: 'compaction', input_tokens: 5 }] },
        },
      }),
    };
    const server = await startMockServer(() => reply);
    onTestFinished(server.close);
    const whole = await REASSEMBLE[provider](server.baseUrl(provider));
    expect(whole).toMatchObject(mockReplyBody(server.requests[0], reply));
  });

  test('a failure that is passed on is read as the same failure', async ({ onTestFinished }) => {
    const failure = { reason: 'overflow' as const, status: 400, message: 'prompt is too long' };
    const server = await startMockServer(() => ({
      error: { status: 400, body: inbound.errorBody(failure) },
    }));
    onTestFinished(server.close);
    const model = modelOf(provider);
    expect(failureOf(await send({ model, body: bodyOf(model), env: server.env }))).toEqual(failure);
  });

  test('a message that cannot be read is named', () => {
    const items = [PROVIDERS[provider].wire.item(user('Hi')), { role: 'narrator' }];
    expect(() => inbound.messages(items)).toThrow('message 2: the role "narrator" is unknown');
  });

  test('any JSON is read, or refused as bad input', async () => {
    const keys = [
      'role',
      'type',
      'content',
      'parts',
      'text',
      'name',
      'id',
      'tool_calls',
      'function',
      'function_call',
      'functionCall',
      'functionResponse',
      'response',
      'summary',
      'output',
      'reasoning',
    ];
    const words = [
      'user',
      'assistant',
      'model',
      'tool',
      'text',
      'tool_use',
      'tool_result',
      'thinking',
      'reasoning',
      'function_call',
      null,
      0,
      true,
    ];
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(...words),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 4 }),
      ),
    }));
    const message = fc.record(
      {
        role: fc.constantFrom(...words.slice(0, 4)),
        type: fc.constantFrom(...words),
        content: value,
        parts: value,
        tool_calls: value,
        summary: value,
      },
      { requiredKeys: ['role'] },
    );
    await fc.assert(
      fc.property(fc.oneof(value, message), (item) => {
        try {
          return inbound.messages([item]).every(({ content }) => typeof content === 'string');
        } catch (error) {
          return error instanceof InputError;
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

test('OpenAI: a streamed item is given the id that it lacks, which is taken out when it comes back', () => {
  const { events, withoutStandIns } = PROVIDERS.openai.inbound;
  const message = { type: 'message', role: 'assistant', content: [] };
  const output = [message, { ...message, id: 'msg_1' }];
  const { response } = JSON.parse(events({ output }).split('data: ').at(-1));
  expect(response.output.map(({ id }) => id)).toEqual([expect.stringMatching(/./), 'msg_1']);
  expect(withoutStandIns({ input: response.output })).toEqual({ input: output });
});

test('Anthropic: cache markers and stream flags are left out, and betas and edits are kept', () => {
  const cache_control = { type: 'ephemeral' };
  const edits = [{ type: 'clear_tool_uses_20250919' }];
  const request = PROVIDERS.anthropic.inbound.split(
    {
      model: 'm',
      stream: true,
      cache_control,
      context_management: { edits },
      tools: [{ name: 'a', cache_control }],
      system: [{ type: 'text', text: 'Rules', cache_control }],
      messages: [
        {
          role: 'user',
          content: [{ type: 'tool_result', content: [{ type: 'text', text: 'x', cache_control }] }],
        },
      ],
    },
    { path: '/v1/messages', headers: { 'anthropic-beta': 'two, one' } },
  );
  expect(JSON.stringify(request)).not.toContain('cache_control');
  expect(request.stream).toBe(true);
  expect(request.settings).toEqual({
    model: 'm',
    context_management: { edits },
    tools: [{ name: 'a' }],
    betas: ['one', 'two'],
  });
  expect(PROVIDERS.anthropic.inbound.server(request.settings)).toEqual({ provider: 'anthropic', edits });
});

test('Chat: developer messages, media, null content and the legacy function call', () => {
  expect(
    PROVIDERS['openai-chat'].inbound.messages([
      { role: 'developer', content: 'Rules' },
      {
        role: 'user',
        content: [
          { type: 'text', text: 'See' },
          { type: 'image_url', image_url: { url: 'data:' } },
        ],
      },
      { role: 'assistant', content: null, function_call: { name: 'search', arguments: '{"query":"tea"}' } },
      { role: 'function', name: 'search', content: 'found' },
    ]),
  ).toEqual([system('Rules'), user('See\n[image]'), calling('call_1'), result('call_1')]);
});

test('Responses: instructions, plain input and compaction', () => {
  const context_management = [{ type: 'compaction', compact_threshold: 2000 }];
  const { settings, items } = PROVIDERS.openai.inbound.split(
    { instructions: 'Rules', input: 'Hi', context_management },
    head,
  );
  expect(PROVIDERS.openai.inbound.messages(items)).toEqual([system('Rules'), user('Hi')]);
  expect(PROVIDERS.openai.inbound.server(settings)).toEqual({ provider: 'openai', compactThreshold: 2000 });
});

test('Gemini: the model comes from the path, and responses without ids are paired by name', () => {
  const call = { function_call: { name: 'search', args: { query: 'tea' } } };
  const response = { function_response: { name: 'search', response: { result: 'found' } } };
  const { settings, items, stream } = PROVIDERS.gemini.inbound.split(
    {
      system_instruction: { parts: [{ text: 'Rules' }] },
      contents: [{ role: 'model', parts: [call, call] }, { parts: [response, response] }],
    },
    { path: '/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse', headers: {} },
  );
  expect({ settings, stream }).toEqual({ settings: { model: 'gemini-3.5-flash' }, stream: true });
  expect(PROVIDERS.gemini.inbound.messages(items)).toEqual([
    system('Rules'),
    calling('call_1', 'call_2'),
    result('call_1'),
    result('call_2'),
  ]);
});

test.each([
  ['/v1/messages?beta=true', 'anthropic'],
  ['/proxy/v1/responses', 'openai'],
  ['/chat/completions', 'openai-chat'],
  ['/v1/models/gemini-3.5-flash:generateContent', 'gemini'],
  ['/v1/messages/count_tokens', undefined],
  ['/v1/responses/compact', undefined],
  ['/v1beta/models/gemini-3.5-flash:countTokens', undefined],
])('%s is %s', (path, provider) => {
  expect(providerOfPath(path)).toBe(provider);
});
