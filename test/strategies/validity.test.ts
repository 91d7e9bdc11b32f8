import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROVIDERS } from '../../harness/providers/providers.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import { FINDING_KINDS } from '../../harness/results/results.ts';
import { anyChain, anyScenario, LOCAL_STEPS } from './arbitraries.ts';
import { isSummaryCall, playAll, script } from './conversations.ts';
import { REFUSALS } from './provider-rules.ts';

const MODELS = Object.keys(PROVIDERS).map((provider) => resolveModel({ id: 'mock', provider }));
const anyEntries = fc.tuple(...LOCAL_STEPS, anyChain, anyChain, anyChain);

const refusalsOf = (messages) =>
  MODELS.flatMap((model) => {
    const { wire } = PROVIDERS[model.provider];
    const body = wire.body(
      { settings: wire.settings(model, { tools: [] }), items: messages.map(wire.item) },
      model,
    );
    return REFUSALS[model.provider](body).map((fault) => `${model.provider} ${fault}`);
  });

/** The system messages, the question and the fresh round of an unedited request. */
function essentials(request) {
  const freshAt =
    request.at(-1).role === 'tool' ? request.findLastIndex(({ role }) => role !== 'tool') : request.length;
  const question = request.findLast(({ role }) => role === 'user');
  return request.filter((message, at) => message.role === 'system' || message === question || at >= freshAt);
}

function expectSound({ outcome, findings }) {
  expect(outcome).toEqual({ kind: 'finished' });
  expect(findings.filter(({ kind }) => FINDING_KINDS[kind] === 'invalid')).toEqual([]);
}

test('no built-in, at any setting, drops what is essential or sends what a provider refuses', async () => {
  const property = fc.asyncProperty(anyScenario, anyEntries, async (scenario, entries) => {
    const [control, ...others] = await playAll(['full', ...entries], scenario);
    for (const conversation of others) {
      expectSound(conversation);
      expect([...conversation.requests, ...conversation.asked].flatMap(refusalsOf)).toEqual([]);
      const lost = conversation.requests.flatMap((request, at) =>
        essentials(control.requests[at]).filter(
          ({ id, content }) =>
            !request.some((sent) => sent.id === id && (sent.content === content || sent.meta?.cleared)),
        ),
      );
      expect(lost).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 120 });
});

test('a budget is kept whenever the essentials fit it', async () => {
  const property = fc.asyncProperty(anyScenario, LOCAL_STEPS[2], async (scenario, entry) => {
    const [least, kept] = await playAll([{ use: 'token-window', maxTokens: 1 }, entry], scenario);
    for (const [at, { countedTokens }] of kept.calls.entries()) {
      expect(countedTokens).toBeLessThanOrEqual(Math.max(entry.maxTokens, least.calls[at].countedTokens));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

const SERVER_SIDE = {
  anthropic: [{ use: 'anthropic-edits', edits: [{ type: 'clear_thinking_20251015' }] }],
  openai: [{ use: 'openai-compaction', compactThreshold: 1000 }],
};

test.each(Object.keys(PROVIDERS))(
  'nor on %s, where the model reasons and calls tools itself',
  async (provider) => {
    const respond = (request) => {
      if (isSummaryCall(request)) return 'Notes';
      const compacts = provider === 'openai' && request.body.context_management && request.index % 3 === 0;
      const blocks = compacts
        ? [{ type: 'compaction', id: `cmp_${request.index}`, encrypted_content: 'sealed' }]
        : [];
      const toolCalls = ['a', 'b'].map((query) => ({ name: 'search', input: { query } }));
      const reply = request.messages.at(-1).role === 'tool' ? { text: 'Done' } : { toolCalls };
      return { ...reply, reasoning: 'Thinking', blocks };
    };
    const scenario = {
      ...script(['U1*30', 'U2 c1 A2', 'U3', 'U4*30', 'U5']),
      tools: [{ name: 'search', results: Array.from({ length: 8 }, (_, at) => ({ result: `found ${at}` })) }],
    };
    const entries = [
      ...(await fc.sample(anyEntries, { seed: 7, numRuns: 2 })).flat(),
      ...(SERVER_SIDE[provider] ?? []),
    ];
    const conversations = await playAll(entries, scenario, { respond, model: { provider } });
    for (const conversation of conversations) expectSound(conversation);
    const { requests } = conversations[0].server;
    expect(requests.length).toBeGreaterThan(20);
    expect(requests.flatMap(({ body }) => REFUSALS[provider](body))).toEqual([]);
  },
);

test.each([
  ['a result without its call', (messages) => messages.filter(({ toolCalls }) => !toolCalls)],
  ['a call without its result', (messages) => messages.filter(({ content }) => content !== 'r2')],
])('every provider would refuse %s', async (_, use) => {
  const [{ requests }] = await playAll([{ use }], script(['U1 c1+c2 A1']));
  const refusing = new Set(refusalsOf(requests.at(-1)).map((fault) => fault.split(' ')[0]));
  expect(refusing).toEqual(new Set(Object.keys(PROVIDERS)));
});
