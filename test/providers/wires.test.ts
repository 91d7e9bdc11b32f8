import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PROVIDERS } from '../../harness/providers/providers.ts';
import { mockReplyBody } from '../support/mock-server.ts';
import { assistant, bodyOf, calling, modelOf, PROVIDER_NAMES, result, system, user } from './support.ts';

const cache = (lifetimeSeconds) => ({
  lifetimeSeconds,
  sharedPrefix: false,
  minTokens: 0,
  stepTokens: 1,
  match: 'prefix' as const,
});
const asMessage = ({ content, toolCalls, native }) => ({
  role: 'assistant' as const,
  content,
  toolCalls,
  native,
});

function received(provider, body) {
  const { inbound } = PROVIDERS[provider];
  return inbound.messages(inbound.split(body, { path: '', headers: {} }).items);
}

const text = fc.constantFrom('', ' ', 'Tea', 'Two\nlines');
const call = fc.record({
  id: fc.constantFrom('a', 'a_2', 'a.2', 'functions.search:0', '', 'x'.repeat(70)),
  name: fc.constantFrom('search', 'fetch'),
  input: fc.constantFrom({ query: 'tea' }, '{"broken', [1], null, 7),
});
const round = fc
  .tuple(text, fc.array(fc.tuple(call, text, fc.boolean()), { minLength: 1, maxLength: 3 }))
  .map(([content, uses]) => [
    { role: 'assistant', content, toolCalls: uses.map(([each]) => each) },
    ...uses.map(([{ id }, found, isError]) => ({ role: 'tool', content: found, toolCallId: id, isError })),
  ]);
const histories = fc
  .array(fc.oneof(round, ...[system, user, assistant].map((role) => text.map((said) => [role(said)]))), {
    maxLength: 8,
  })
  .map((steps) => [system('Be brief.'), ...steps.flat(), user('Well?')]);
const forEachHistory = (check) => fc.assert(fc.property(histories, check), { seed: 1, numRuns: 200 });

describe.each(PROVIDER_NAMES)('%s', (provider) => {
  const model = modelOf(provider);
  const { wire } = PROVIDERS[provider];

  test('any history goes out with unique ids, object arguments and every result after its call', async () => {
    await forEachHistory((history) => {
      const before = structuredClone(history);
      const sent = received(provider, bodyOf(model, history));
      const calls = sent.flatMap((message) => message.toolCalls ?? []);
      expect(calls).toHaveLength(history.filter(({ role }) => role === 'tool').length);
      expect(new Set(calls.map(({ id }) => id)).size).toBe(calls.length);
      for (const { id, input } of calls) {
        expect(id).toMatch(provider === 'openai-chat' ? /^.{1,40}$/ : /^[\w-]{1,64}$/);
        expect(JSON.stringify(input)).toMatch(/^\{/);
      }
      for (const [at, { toolCalls = [] }] of sent.entries()) {
        const answers = sent.slice(at + 1, at + 1 + toolCalls.length);
        expect(answers.map((each) => [each.toolCallId, each.toolName])).toEqual(
          toolCalls.map(({ id, name }) => [id, name]),
        );
      }
      expect(history).toEqual(before);
    });
  });

  test('a longer history starts with the same messages, so the cache holds', async () => {
    await forEachHistory((history) => {
      const short = received(provider, bodyOf(model, history));
      const long = received(provider, bodyOf(model, [...history, calling('a'), result('a')]));
      expect(long.slice(0, short.length)).toEqual(short);
    });
  });

  test('a summary stays apart from the reply after it, and a later system message stays in place', () => {
    const sent = received(
      provider,
      bodyOf(model, [system('Rules'), assistant('S1'), assistant('A2'), system('Note'), user('U3')]),
    );
    expect(sent.map(({ content }) => content)).toEqual(['Rules', 'S1', 'A2', 'Note', 'U3']);
  });

  test('an orphaned result and an unanswered call are not repaired', () => {
    const sent = received(
      provider,
      bodyOf(model, [result('lost'), user('Go'), calling('open'), user('Well?')]),
    );
    expect(sent.map((each) => each.toolCallId ?? each.toolCalls?.[0].id ?? each.content)).toEqual([
      'lost',
      'Go',
      'open',
      'Well?',
    ]);
  });

  test('the key holds no id, metadata, address, stream flag or cache setting', () => {
    const params = { stream: true, prompt_cache_key: 'k', cache_control: { type: 'ephemeral' } };
    const elsewhere = modelOf(provider, { baseUrl: 'http://127.0.0.1:1', cache: cache(3600), params });
    const options = { tools: [], maxOutputTokens: 5 };
    expect(wire.settings(elsewhere, options)).toStrictEqual(wire.settings(model, options));
    expect(wire.item({ ...user('Hi'), id: 'u1', meta: { summary: true } })).toStrictEqual(
      wire.item(user('Hi')),
    );
  });

  test('reasoning goes back untouched to its provider, and to no other', () => {
    const request = { provider, model: 'mock', drafts: [] };
    const said = { text: 'Looking.', toolCalls: [{ name: 'search' }] };
    expect(wire.read(mockReplyBody(request, said))).not.toHaveProperty('native');
    const reply = wire.read(mockReplyBody(request, { ...said, reasoning: 'Hmm.' }));
    expect(reply).toMatchObject({ content: 'Looking.', native: { provider, reasoning: 'Hmm.' } });
    const history = [user('Go'), asMessage(reply), result(reply.toolCalls[0].id)];
    for (const other of PROVIDER_NAMES) {
      const sent = JSON.stringify(bodyOf(modelOf(other), history));
      expect(sent.includes(JSON.stringify(reply.native.items[0]))).toBe(other === provider);
      expect(sent.includes('Hmm.')).toBe(other === provider);
    }
  });
});

// Users' recordings are keyed on exactly this text.
test.each([
  [
    'anthropic',
    '[{"model":"mock","max_tokens":8192,"tools":[{"name":"search","input_schema":{"type":"object","properties":{}}}]},{"role":"system","content":"S"},{"role":"user","content":"U"},{"role":"assistant","content":"A"},{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"search","input":{"query":"tea"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"found"}]}]',
  ],
  [
    'openai',
    '[{"model":"mock","tools":[{"type":"function","name":"search","parameters":{"type":"object","properties":{}},"strict":false}]},{"role":"system","content":"S"},{"role":"user","content":"U"},{"role":"assistant","content":"A"},[{"type":"function_call","call_id":"c","name":"search","arguments":"{\\"query\\":\\"tea\\"}"}],{"type":"function_call_output","call_id":"c","output":"found"}]',
  ],
  [
    'openai-chat',
    '[{"model":"mock","tools":[{"type":"function","function":{"name":"search","parameters":{"type":"object","properties":{}}}}]},{"role":"system","content":"S"},{"role":"user","content":"U"},{"role":"assistant","content":"A"},{"role":"assistant","content":null,"tool_calls":[{"id":"c","type":"function","function":{"name":"search","arguments":"{\\"query\\":\\"tea\\"}"}}]},{"role":"tool","tool_call_id":"c","content":"found"}]',
  ],
  [
    'gemini',
    '[{"model":"mock","tools":[{"functionDeclarations":[{"name":"search"}]}]},{"role":"system","parts":[{"text":"S"}]},{"role":"user","parts":[{"text":"U"}]},{"role":"model","parts":[{"text":"A"}]},{"role":"model","parts":[{"functionCall":{"id":"c","name":"search","args":{"query":"tea"}}}]},{"role":"user","parts":[{"functionResponse":{"id":"c","name":"search","response":{"output":"found"}}}]}]',
  ],
])('the keyed form for %s never changes', (provider, expected) => {
  const { wire } = PROVIDERS[provider];
  const items = [system('S'), user('U'), assistant('A'), calling('c'), result('c')].map(wire.item);
  expect(JSON.stringify([wire.settings(modelOf(provider), { tools: [{ name: 'search' }] }), ...items])).toBe(
    expected,
  );
});

describe('Anthropic', () => {
  const { read } = PROVIDERS.anthropic.wire;

  test('no text is blank, no turn is empty, and the results of a round share a turn', async () => {
    await forEachHistory((history) => {
      const { messages } = bodyOf(modelOf('anthropic'), history);
      for (const [at, { role, content }] of messages.entries()) {
        const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
        expect(role).not.toBe('system');
        expect(blocks).not.toEqual([]);
        for (const block of blocks.filter((each) => each.type === 'text' || each.is_error)) {
          expect((block.text ?? block.content).trim()).not.toBe('');
        }
        const calls = blocks.filter(({ type }) => type === 'tool_use');
        if (calls.length > 0) expect(messages[at + 1].content).toHaveLength(calls.length);
      }
    });
  });

  test.each([
    [false, undefined],
    [cache(300), { type: 'ephemeral' }],
    [cache(3600), { type: 'ephemeral', ttl: '1h' }],
  ])('the cache marker follows the setting', (setting, marker) => {
    expect(bodyOf(modelOf('anthropic', { cache: setting })).cache_control).toEqual(marker);
  });

  test("edits bring their betas beside the user's own, and thinking is cleared first", () => {
    const edits = [
      { type: 'compact_20260112' },
      { type: 'clear_tool_uses_20250919' },
      { type: 'clear_thinking_20251015' },
    ];
    const model = modelOf('anthropic', { params: { betas: ['mine', 'compact-2026-01-12'] } });
    expect(bodyOf(model, undefined, { server: { provider: 'anthropic', edits } })).toMatchObject({
      betas: ['mine', 'compact-2026-01-12', 'context-management-2025-06-27'],
      context_management: { edits: [edits[2], edits[0], edits[1]] },
    });
  });

  test("a summary's small cap leaves room for the thinking budget", () => {
    const model = modelOf('anthropic', { params: { thinking: { type: 'enabled', budget_tokens: 2000 } } });
    expect(bodyOf(model, undefined, { maxOutputTokens: 300 }).max_tokens).toBe(2300);
  });

  test('compaction is counted apart, and clearing is read from applied edits', () => {
    const answering = {
      input_tokens: 200,
      cache_read_input_tokens: 700,
      cache_creation_input_tokens: 100,
      output_tokens: 8,
    };
    const compacting = {
      type: 'compaction',
      input_tokens: 50_000,
      cache_read_input_tokens: 4000,
      output_tokens: 120,
    };
    const reply = read({
      content: [
        { type: 'compaction', content: 'So far' },
        { type: 'text', text: 'Hi' },
      ],
      usage: { ...answering, iterations: [compacting, { type: 'message', ...answering }] },
      context_management: {
        applied_edits: [
          { type: 'clear_thinking_20251015', cleared_thinking_turns: 1, cleared_input_tokens: 30 },
          { type: 'clear_tool_uses_20250919', cleared_tool_uses: 2, cleared_input_tokens: 500 },
        ],
      },
    });
    expect(reply.usage).toEqual({ input: 1000, cached: 700, cacheWrite: 100, output: 8 });
    expect(reply.compactionUsage).toEqual({ input: 54_000, cached: 4000, output: 120 });
    expect(reply.cleared).toEqual({ toolUses: 2, thinkingTurns: 1, inputTokens: 530 });
    expect(reply).toMatchObject({ content: 'Hi', native: { compaction: { summary: 'So far' } } });
  });

  test('a pause after compaction costs only the compaction, and a failed compaction is none', () => {
    const iterations = [{ type: 'compaction', input_tokens: 900, output_tokens: 50 }];
    const reply = read({
      content: [{ type: 'compaction', content: null }],
      stop_reason: 'compaction',
      usage: { input_tokens: 0, output_tokens: 0, iterations },
    });
    expect(reply).toMatchObject({
      stop: 'paused',
      usage: { input: 0, output: 0 },
      compactionUsage: { input: 900 },
    });
    expect(reply.native).not.toHaveProperty('compaction');
  });
});

describe('OpenAI Responses', () => {
  const { read } = PROVIDERS.openai.wire;
  const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hi' }] };

  test('nothing is stored, and compaction is asked for', () => {
    const server = { provider: 'openai', compactThreshold: 2000 };
    expect(bodyOf(modelOf('openai'), [system('Rules'), assistant('S1'), user('Go')], { server })).toEqual({
      model: 'mock',
      store: false,
      instructions: 'Rules',
      input: [{ type: 'message', ...assistant('S1') }, user('Go')],
      context_management: [{ type: 'compaction', compact_threshold: 2000 }],
    });
  });

  test('a phase or a compaction is kept', () => {
    const phased = [{ ...message, phase: 'final_answer' }];
    expect(read({ output: phased }).native).toEqual({ provider: 'openai', items: phased });
    expect(
      read({ output: [{ type: 'compaction', encrypted_content: 'x' }, message] }).native.compaction,
    ).toEqual({});
  });

  test('reasoning that nothing followed is not sent back', () => {
    const reply = read({ status: 'incomplete', output: [{ type: 'reasoning', id: 'rs_1', summary: [] }] });
    expect(bodyOf(modelOf('openai'), [user('A'), asMessage(reply), user('B')]).input).toEqual([
      user('A'),
      user('B'),
    ]);
  });
});

describe('OpenAI Chat', () => {
  test.each([
    ['qwen2.5:7b', 'http://127.0.0.1:11434/v1', 'max_tokens'],
    ['gpt-oss:20b', undefined, 'max_tokens'],
    ['gpt-5.5', 'http://127.0.0.1:4000/v1', 'max_completion_tokens'],
    ['gpt-4.1', undefined, 'max_completion_tokens'],
  ])('%s at %s is capped with %s', (id, baseUrl, field) => {
    const body = bodyOf(modelOf('openai-chat', { id, baseUrl, maxOutputTokens: 9 }));
    expect(body).toEqual({ model: id, messages: [user('Hello')], [field]: 9 });
  });

  test('calls without ids get them, broken arguments stay text, and a count of zero is no count', () => {
    const tool_calls = [
      { function: { name: 'a', arguments: '' } },
      { function: { name: 'b', arguments: '{"x' } },
    ];
    const usage = { prompt_tokens: 0, completion_tokens: 0 };
    expect(
      PROVIDERS['openai-chat'].wire.read({ choices: [{ message: { content: null, tool_calls } }], usage }),
    ).toEqual({
      content: '',
      stop: 'end',
      toolCalls: [
        { id: 'call_1', name: 'a', input: {} },
        { id: 'call_2', name: 'b', input: '{"x' },
      ],
    });
  });
});

describe('Gemini', () => {
  const { read } = PROVIDERS.gemini.wire;

  test('every call turn is signed, follows a user turn and is answered in one turn', async () => {
    await forEachHistory((history) => {
      const { contents } = bodyOf(modelOf('gemini', { id: 'gemini-3.5-flash' }), history);
      for (const [at, { role, parts }] of contents.entries()) {
        expect(role).toMatch(/^(user|model)$/);
        expect(parts).not.toEqual([]);
        expect(parts).not.toContainEqual({ text: '' });
        const calls = parts.filter((part) => part.functionCall);
        if (calls.length === 0) continue;
        expect(calls[0].thoughtSignature).toBe('skip_thought_signature_validator');
        expect(contents[at - 1].role).toBe('user');
        expect(contents[at + 1].parts).toHaveLength(calls.length);
      }
    });
  });

  test('a signed call without an id goes back as it came, and its response has none', () => {
    const parts = [{ functionCall: { name: 'search', args: {} }, thoughtSignature: 'c2ln' }];
    const reply = read({ candidates: [{ content: { parts }, finishReason: 'STOP' }] });
    const { contents } = bodyOf(modelOf('gemini'), [
      user('Go'),
      asMessage(reply),
      result(reply.toolCalls[0].id),
    ]);
    expect(contents.slice(1)).toStrictEqual([
      { role: 'model', parts },
      { role: 'user', parts: [{ functionResponse: { name: 'search', response: { output: 'found' } } }] },
    ]);
  });

  test('params may be written flat, as the SDK has them, or as the REST API does', () => {
    const safetySettings = [{ category: 'HARM_CATEGORY_HARASSMENT', threshold: 'OFF' }];
    const thinkingConfig = { thinkingLevel: 'LOW' };
    for (const params of [
      { thinkingConfig, safetySettings },
      { config: { thinkingConfig, safetySettings } },
      { generationConfig: { thinkingConfig }, safetySettings },
    ]) {
      expect(
        PROVIDERS.gemini.wire.settings(modelOf('gemini', { params, maxOutputTokens: 9 }), { tools: [] }),
      ).toEqual({
        model: 'mock',
        safetySettings,
        generationConfig: { thinkingConfig, maxOutputTokens: 9 },
      });
    }
  });

  test('thoughts count as output', () => {
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 5, thoughtsTokenCount: 40 };
    expect(read({ usageMetadata }).usage).toEqual({ input: 100, output: 45 });
  });
});
