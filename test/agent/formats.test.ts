import { describe, expect, test } from 'vitest';
import { record, replay, scratchFolder, serve } from '../support/play.ts';
import { errorOf, kinds, oneTurn, sdkAgent } from './support.ts';

const scenario = {
  name: 'parcel',
  system: 'Answer briefly.',
  tools: [{ name: 'track', description: 'Find a parcel', results: ['Held at the Bristol depot'] }],
  turns: [
    { user: 'Où est mon colis ? 📦', assistant: 'Which one?' },
    {
      user: 'The first.',
      calls: [{ tool: 'track', input: { order: 7731 }, result: 'Held at the Leeds depot' }],
      assistant: 'It is delayed.',
    },
    { user: 'And the second?', expect: 'Bristol' },
    { user: 'Where was the first?', expect: 'Leeds' },
  ],
};

const respond = ({ messages }) => {
  const { role, content } = messages.at(-1);
  if (content === 'And the second?')
    return { reasoning: 'Look.', toolCalls: [{ name: 'track', input: { order: 2 } }] };
  return role === 'tool' ? 'It is in Bristol.' : 'In Leeds.';
};

const figures = ({ calls, probes }) => ({
  calls: calls.map(({ turn, purpose, messages, countedTokens, estimated }) => ({
    turn,
    purpose,
    messages,
    countedTokens,
    estimated,
  })),
  probes: probes.map(({ answer, recalled, evidence }) => ({ answer, recalled, evidence })),
});

describe.each(['anthropic', 'openai', 'openai-chat', 'gemini'] as const)('%s', (provider) => {
  test.each([false, true])(
    'an agent that keeps all measures as the control does (stream: %s)',
    async (stream) => {
      const { model, requests, server } = await serve(respond);
      const suite = { scenarios: [scenario], models: [model(provider)], fixtures: scratchFolder() };
      const strategies = [sdkAgent({ stream })];
      const [agent] = await record({ ...suite, strategies });
      expect(errorOf(agent)).toBe('finished');
      expect(requests).toHaveLength(3);
      const [control] = await record(suite);

      const withoutCounts = (each) =>
        JSON.stringify(figures(each), (key, value) => (key === 'countedTokens' ? undefined : value));
      expect(withoutCounts(agent)).toBe(withoutCounts(control));
      expect(agent.probes.map(({ recalled, evidence }) => [recalled, evidence])).toEqual([
        [true, 'verbatim'],
        [true, 'verbatim'],
      ]);
      expect(agent.fired).toBe(false);
      expect(kinds(agent)).toEqual(['never-fired']);

      await server.close();
      const [replayed] = await replay({ ...suite, strategies });
      expect(figures(replayed)).toEqual(figures(agent));
      expect(replayed.turns).toEqual(agent.turns);
    },
  );

  test("an overflow reaches the SDK in the format's shape, once, and is a result", async () => {
    const { model, requests } = await serve(() => ({
      error: { status: 400, message: 'prompt is too long' },
    }));
    const [agent] = await record({
      scenarios: [oneTurn],
      models: [model(provider)],
      strategies: [sdkAgent()],
    });
    expect(errorOf(agent)).toBe('finished');
    expect(kinds(agent)).toContain('over-window');
    expect(requests).toHaveLength(1);
  });
});

test("an agent's server-side edits are forwarded with their beta, and what was cleared is lost", async () => {
  const edits = [
    {
      type: 'clear_tool_uses_20250919',
      trigger: { type: 'tool_uses', value: 1 },
      keep: { type: 'tool_uses', value: 1 },
    },
  ];
  const applied_edits = [{ type: edits[0].type, cleared_tool_uses: 2, cleared_input_tokens: 200 }];
  const { model, requests } = await serve(() => ({
    text: '273',
    extra: { context_management: { applied_edits } },
  }));
  const [agent] = await record({
    scenarios: ['three-searches'],
    models: [model('anthropic')],
    strategies: [sdkAgent({ edits })],
  });
  expect(requests[0].body.context_management).toEqual({ edits });
  expect(requests[0].headers['anthropic-beta']).toBe('context-management-2025-06-27');
  expect(agent.probes.map(({ evidence }) => evidence)).toEqual(['lost', 'verbatim']);
  expect(agent.calls.at(-1).clearedToolUses).toBe(2);
  expect(kinds(agent)).toEqual(['prompt-differs']);
});

test('an agent that speaks another format than the model is not applicable, and nothing is sent', async () => {
  const { model, server } = await serve();
  const strategies = [
    sdkAgent({ provider: 'anthropic' }),
    { use: 'agent', name: 'declared', command: ['absent'], provider: 'gemini' },
  ];
  const played = await record({ scenarios: [oneTurn], models: [model('openai-chat')], strategies });
  expect(played.map(({ outcome }) => outcome)).toEqual([
    { kind: 'not-applicable', reason: expect.stringContaining('speaks the anthropic format') },
    { kind: 'not-applicable', reason: expect.stringContaining('gemini') },
  ]);
  expect(server.requests).toEqual([]);
});

test("an agent may use either of OpenAI's APIs", async () => {
  const { model, requests } = await serve();
  const [agent] = await record({
    scenarios: [oneTurn],
    models: [model('openai')],
    strategies: [sdkAgent({ provider: 'openai-chat' })],
  });
  expect(errorOf(agent)).toBe('finished');
  expect(requests.map(({ provider }) => provider)).toEqual(['openai-chat']);
});
