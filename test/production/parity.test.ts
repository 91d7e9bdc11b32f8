import { generateText, wrapLanguageModel } from 'ai';
import * as fc from 'fast-check';
import { createAgent } from 'langchain';
import { describe, expect, test } from 'vitest';
import { contextMiddleware as aiSdkMiddleware } from '../../ai-sdk.ts';
import { PROVIDERS } from '../../harness/providers/providers.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import { contextMiddleware as langchainMiddleware } from '../../langchain.ts';
import { BUILT_INS } from '../../strategies/catalogue.ts';
import { createContext } from '../../strategies/index.ts';
import { bodyOf } from '../providers/support.ts';
import { anyChain, anyLines, LOCAL_STEPS } from '../strategies/arbitraries.ts';
import { playAll, script } from '../strategies/conversations.ts';
import { aiSdkClaude, CLAUDE, langchainClaude, serve, toAiSdk, toLangChain } from './support.ts';

const MODELS = {
  anthropic: CLAUDE,
  openai: 'gpt-5.6-terra',
  'openai-chat': 'gpt-5.6-terra',
  gemini: 'gemini-3.8-flash',
};
const toChat = PROVIDERS['openai-chat'].wire.item;

const EDITS = [
  { type: 'clear_tool_uses_20250919', trigger: { type: 'tool_uses', value: 2 }, exclude_tools: ['a'] },
];
const SETTINGS = [
  ...LOCAL_STEPS,
  ...[
    { use: 'anthropic-edits', edits: EDITS },
    { use: 'openai-compaction', compactThreshold: 1000 },
    { use: 'langchain-trim', maxTokens: 300, includeSystem: true, startOn: 'human' },
    { use: 'langchain-summary', trigger: { messages: 6 }, keep: { messages: 3 } },
    {
      use: 'langchain-context-editing',
      trigger: { tokens: 50 },
      keep: { messages: 1 },
      clearToolInputs: true,
    },
    { use: 'ai-sdk-prune', toolCalls: 'before-last-2-messages', reasoning: 'before-last-message' },
  ].map((entry) => fc.constant(entry)),
];
const ONLY_ON = { 'anthropic-edits': 'anthropic', 'openai-compaction': 'openai' };

const CUSTOM = {
  'copies that pin the first question by id': (messages, { history }) => {
    const first = history.find(({ role }) => role === 'user');
    const turn = messages.findLastIndex(({ role }) => role === 'user');
    return messages
      .filter(({ id, role }, at) => role === 'system' || id === first.id || at >= turn)
      .map(({ id: _, native: _native, ...copy }) => copy);
  },
  'edits of every kind of message': (messages) =>
    messages.map((message) => ({ ...message, content: message.content.slice(0, 12), native: undefined })),
  'a note that follows the clock and the prices': (messages, { now, lastRequestAt = now, pricing }) => [
    ...messages.filter(({ role, meta }) => role === 'system' && !meta),
    {
      role: 'system',
      content: `Idle for ${now - lastRequestAt} ms at ${pricing?.cacheRead}`,
      meta: { note: true },
    },
    ...messages.filter(({ role }) => role !== 'system'),
  ],
};

const firstOf = async (entries) => (await fc.sample(fc.noBias(entries), { seed: 3, numRuns: 1 }))[0];
const SETTINGS_USE = await Promise.all(SETTINGS.map(async (each) => (await firstOf(each)).use));

/** Every built-in, at its defaults if it has no settings above, then chains and custom strategies. */
const entriesFor = (provider) => [
  ...BUILT_INS.filter(({ use }) => (ONLY_ON[use] ?? provider) === provider).map(({ use }) => [
    use,
    SETTINGS[SETTINGS_USE.indexOf(use)] ?? fc.constant(use),
  ]),
  ['chain', anyChain],
  ...Object.entries(CUSTOM).map(([name, use]) => [name, fc.constant({ use })]),
];

const REASONING = {
  anthropic: (item, thinking) => [{ type: 'thinking', thinking, signature: 'signed' }, ...item.content],
  openai: (items, text) => [{ type: 'reasoning', summary: [{ type: 'summary_text', text }] }, ...items],
  'openai-chat': (item, reasoning_content) => [{ ...item, reasoning_content }],
  gemini: ({ parts: [first, ...rest] }) => [{ ...first, thoughtSignature: 'signed' }, ...rest],
};

/** A script as a real history has it: ids that differ, some failed calls, and reasoning before some calls. */
function scenarioOf(lines, provider) {
  const scenario = script(lines, { system: `P ${'rule '.repeat(lines.length % 2 ? 210 : 1)}`.trim() });
  let round = 0;
  const lifelike = (message) => {
    if (message.role === 'tool')
      return {
        ...message,
        toolCallId: `${message.toolCallId}-${round}`,
        ...(provider === 'anthropic' && round % 3 === 0 && { isError: true }),
      };
    if (!message.toolCalls) return message;
    round++;
    const reply = {
      ...message,
      toolCalls: message.toolCalls.map((call) => ({ ...call, id: `${call.id}-${round}` })),
    };
    if (round % 2 === 0) return reply;
    const { wire, inbound } = PROVIDERS[provider];
    const items = REASONING[provider](wire.item(reply), `Thought ${round}`);
    const [{ native }] = inbound.messages([wire.item({ ...reply, native: { provider, items } })]);
    return { ...reply, native };
  };
  return {
    ...scenario,
    turns: scenario.turns.map((turn) => ({ ...turn, messages: turn.messages.map(lifelike) })),
  };
}

/** Some pauses outlast the prompt cache. */
const anyGap = fc.constantFrom(1, 4000);

/** For each request of the benchmark: the whole history, the time, and what the strategy sent. */
async function benchmark(entry, lines, provider, turnGapSeconds) {
  const steps = [];
  const watch = (messages, { history, now }) => {
    steps.push({ history: [...history], now });
    return messages;
  };
  const model = { id: MODELS[provider], provider };
  const [, played] = await playAll([{ use: watch }, entry], scenarioOf(lines, provider), {
    model,
    turnGapSeconds,
  });
  const answers = new Map(
    played.calls
      .filter(({ purpose }) => purpose === 'strategy')
      .map((call, at) => [
        JSON.stringify(played.asked[at].map(toChat)),
        played.entries[call.reply].message.content,
      ]),
  );
  expect(played.requests).toHaveLength(steps.length);
  const server = {
    'anthropic-edits': { provider, edits: entry.edits },
    'openai-compaction': { provider, compactThreshold: entry.compactThreshold },
  }[entry.use];
  // For an edit on the server, the log holds what the model saw and not what was sent.
  return {
    settings: {
      model,
      callModel: async ({ messages }) =>
        answers.get(JSON.stringify(messages)) ?? 'not asked in the benchmark',
    },
    steps: steps.map((step, at) => ({ ...step, sent: server ? step.history : played.requests[at], server })),
  };
}

const mainLine = anyLines.map((lines) => lines.map((line) => line.replace('?', '')));
const withoutNotes = mainLine.map((lines) => lines.map((line) => line.replace(/^N\S+ /, '')));
/** Long enough for any of the settings to act. */
const LONG = [1, 2, 3, 4].map((turn) => `U${turn}*60 c${turn}1*250+c${turn}2 c${turn}3*250 A${turn}*60`);
const forAll = async (lines, entries, numRuns, check) =>
  fc.assert(fc.asyncProperty(lines, entries, anyGap, check), {
    seed: 11,
    numRuns: numRuns + 1,
    endOnFailure: true,
    examples: [[LONG, await firstOf(entries), 1]],
  });

/** The SDK's argument for these messages. */
function paramsOf(model, messages, server?) {
  const body = JSON.parse(JSON.stringify(bodyOf(model, messages, { server })));
  const { systemInstruction, ...rest } = body;
  return systemInstruction
    ? { ...rest, config: { systemInstruction } }
    : model.provider === 'gemini'
      ? { ...rest, config: {} }
      : body;
}

describe.each(Object.keys(MODELS))('prepareRequest sends what the benchmark sent: %s', (provider) => {
  // Two of the APIs have no system role in mid-history.
  const lines = ['anthropic', 'gemini'].includes(provider) ? withoutNotes : mainLine;
  const model = resolveModel({ id: MODELS[provider], provider });

  test.each(entriesFor(provider))('%s', (_, entries) =>
    forAll(lines, entries, 4, async (script, entry, gap) => {
      const { settings, steps } = await benchmark(entry, script, provider, gap);
      const live = createContext(entry, settings);
      let state;
      for (const { history, now, sent, server } of steps) {
        const restarted = createContext(entry, { ...settings, state });
        for (const context of [live, restarted]) {
          const { body } = await context.prepareRequest(paramsOf({ ...model, cache: false }, history), {
            now,
          });
          expect(body).toEqual(paramsOf(model, sent, server));
        }
        state = JSON.parse(JSON.stringify(restarted.save()));
      }
    }),
  );
});

test.each(entriesFor('openai-chat').slice(1))('the long case makes %s act', async (_, entries) => {
  const { steps } = await benchmark(await firstOf(entries), LONG, 'openai-chat', 1);
  expect(steps.at(-1).sent.map(toChat)).not.toEqual(steps.at(-1).history.map(toChat));
});

test.each(entriesFor('openai-chat'))('prepare sends what the benchmark sent: %s', (_, entries) =>
  forAll(mainLine, entries, 4, async (script, entry, gap) => {
    const { settings, steps } = await benchmark(entry, script, 'openai-chat', gap);
    const context = createContext(entry, settings);
    for (const { history, now, sent } of steps)
      expect((await context.prepare(history.map(toChat), { now })).messages).toEqual(sent.map(toChat));
  }),
);

test.each(entriesFor('openai-chat'))(
  'after edits and new prompts, %s sends what it would have without them',
  (_, entries) =>
    forAll(mainLine, entries, 4, async (script, entry) => {
      const { system, turns } = scenarioOf(script, 'openai-chat');
      const history = [
        { role: 'system', content: system },
        ...turns.flatMap(({ messages }) => messages.map(toChat)),
      ];
      const settings = {
        model: MODELS.openai,
        callModel: async ({ messages }) => `S${JSON.stringify(messages).length}`,
      };
      const followed = createContext(entry, settings);
      const ends = [...history.keys()].filter(
        (at) => history[at].role === 'assistant' && history[at - 1].role !== 'assistant',
      );
      for (const end of ends) {
        const request = history.slice(0, end);
        const rewritten = (at) =>
          request.with(at, { ...request.at(at), content: request.at(at).content.replace(/^./, 'X') });
        for (const each of [rewritten(-1), rewritten(0), request]) await followed.prepare(each, { now: 0 });
      }
      const last = history.slice(0, ends.at(-1));
      const inOrder = createContext(entry, settings);
      let expected;
      for (const end of ends) expected = await inOrder.prepare(history.slice(0, end), { now: 0 });
      expect((await followed.prepare(last, { now: 0 })).messages).toEqual(expected?.messages ?? last);
    }),
);

const FRAMEWORKS = {
  'the AI SDK': (server, entry, settings) => {
    const model = wrapLanguageModel({
      model: aiSdkClaude(server),
      middleware: aiSdkMiddleware(entry, settings),
    });
    return ([{ content: system }, ...history]) =>
      generateText({ model, system, messages: history.map(toAiSdk), maxOutputTokens: 1000 });
  },
  LangChain: (server, entry, settings) => {
    const middleware = [langchainMiddleware(entry, settings)];
    return ([{ content: systemPrompt }, ...history]) =>
      createAgent({ model: langchainClaude(server), systemPrompt, middleware }).invoke({
        messages: history.map(toLangChain),
      });
  },
};

/** What reaches Claude, block by block: a framework may merge neighbours of one role, as the API does. */
function reaching({ system, messages, cache_control, context_management }) {
  const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
  return {
    system: system?.map(({ text }) => text).join('\n\n'),
    markers: [system?.at(-1).cache_control, cache_control],
    context_management,
    // LangChain does not pass on that a call failed.
    blocks: messages.flatMap(({ role, content }) =>
      blocks(content).map(({ is_error: _, ...block }) => ({ role, ...block })),
    ),
  };
}

describe.each(Object.entries(FRAMEWORKS))('%s sends what the benchmark sent', (_, connect) => {
  const model = resolveModel(CLAUDE);

  test.each(entriesFor('anthropic'))('%s', async (_, entries) => {
    const mock = await serve(() => ({ text: 'OK', usage: { input: 0 } }));
    await forAll(withoutNotes, entries, 1, async (script, entry, gap) => {
      const { settings, steps } = await benchmark(entry, script, 'anthropic', gap);
      let clock = 0;
      const send = connect(mock, entry, { callModel: settings.callModel, now: () => clock, onFinding() {} });
      for (const { history, now, sent, server } of steps) {
        clock = now;
        await send(history);
        expect(reaching(mock.requests.at(-1).body)).toEqual(reaching(paramsOf(model, sent, server)));
      }
    });
  });
});
