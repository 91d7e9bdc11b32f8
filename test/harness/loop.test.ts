import { describe, expect, it } from 'vitest';
import { readRequests } from '../../harness/results/requests.ts';
import { playSuite, record, serve } from '../support/play.ts';

const contents = (request) =>
  request.messages.filter(({ role }) => role !== 'system').map(({ content }) => content);
const live = (count) => Array.from({ length: count }, (_, at) => ({ user: `U${at + 1}` }));
const numbered = (request) => `A${request.messages.at(-1).content.slice(1)}`;

describe('the conversation loop', () => {
  it('sends U3 A3 U4 A4 U5 under a window of three, and logs what it sent', async () => {
    const { requests, model } = await serve(numbered);
    const [conversation] = await record({
      scenarios: [{ name: 's', system: 'Be brief.', turns: live(5) }],
      strategies: [{ use: 'window', maxUserTurns: 3 }],
      models: [model()],
    });
    expect(contents(requests[4])).toEqual(['U3', 'A3', 'U4', 'A4', 'U5']);
    const logged = [...readRequests(conversation.calls)].map((request) =>
      request.map((entry) => conversation.entries[entry].message.content),
    );
    expect(logged).toEqual(requests.map(({ messages }) => messages.map(({ content }) => content)));
  });

  it('counts a scripted reply without sending it, and gives it no latency', async () => {
    const { requests, model } = await serve();
    const turns = [{ user: 'One', assistant: 'Noted.' }, { user: 'Two' }];
    const [{ calls, turns: played }] = await record({ scenarios: [{ name: 's', turns }], models: [model()] });
    expect(requests.map(contents)).toEqual([['One', 'Noted.', 'Two']]);
    expect(calls.map(({ source }) => source)).toEqual(['estimate', 'live']);
    expect(played.map(({ latencyMs }) => latencyMs !== undefined)).toEqual([false, true]);
  });

  it('leaves no trace of an aside', async () => {
    const { requests, model } = await serve(numbered);
    const turns = [{ user: 'U1' }, { user: 'U2', expect: 'A2', aside: true }, { user: 'U3' }];
    await record({ scenarios: [{ name: 's', turns }], models: [model()] });
    expect(contents(requests[2])).toEqual(['U1', 'A1', 'U3']);
  });

  it('counts a summary that asides at one point share once, and for the conversation if it uses it', async () => {
    const { requests, model } = await serve(({ model: id }) => (id === 'writer' ? 'S' : 'OK'));
    const facts = [1, 2, 3].map((n) => ({ user: `Fact number ${n}`, assistant: 'Noted.' }));
    const asides = ['First?', 'Second?'].map((user) => ({ user, expect: 'x', aside: true }));
    const strategies = [
      { use: 'summary', maxMessages: 5, keepRecent: 2, model: model('gemini', { id: 'writer' }) },
    ];
    const play = async (turns) => {
      const [{ calls }] = await record({ scenarios: [{ name: 's', turns }], strategies, models: [model()] });
      return calls.filter(({ purpose }) => purpose === 'strategy').map(({ aside }) => aside);
    };
    expect(await play([...facts, ...asides])).toEqual([true]);
    expect(requests.filter(({ model: id }) => id === 'writer')).toHaveLength(1);
    expect(await play([...facts, ...asides, { user: 'Go on' }])).toEqual([undefined]);
  });

  it.each(['anthropic', 'openai', 'openai-chat', 'gemini'])(
    'runs a live tool loop on %s',
    async (provider) => {
      const calls = [
        { name: 'search', input: { q: 'a' } },
        { name: 'search', input: { q: 'Leeds' } },
      ];
      const { requests, model } = await serve(({ index }) =>
        index === 0 ? { toolCalls: calls } : 'At the depot',
      );
      const results = ['first page', { when: { q: 'leeds' }, result: 'Held at the depot' }];
      const [conversation] = await record({
        scenarios: [
          {
            name: 's',
            tools: [{ name: 'search', description: 'Search', results }],
            turns: [{ user: 'Where?', expect: 'depot' }],
          },
        ],
        models: [model(provider)],
      });
      expect(contents(requests[1]).slice(-2)).toEqual(['first page', 'Held at the depot']);
      expect(conversation.probes).toMatchObject([{ recalled: true, evidence: 'verbatim' }]);
      expect(conversation.findings).toEqual([]);
      expect(conversation.calls[0].countedTokens).toBeGreaterThan(conversation.entries[0].tokens);
    },
  );

  it('stops a model that never answers at the step cap', async () => {
    const { requests, model } = await serve(() => ({ toolCalls: [{ name: 'search' }] }));
    const tools = [{ name: 'search', description: 'Search', results: ['x'] }];
    const [{ findings, outcome }] = await record({
      scenarios: [{ name: 's', maxSteps: 3, tools, turns: [{ user: 'Go' }] }],
      models: [model()],
    });
    expect([requests.length, outcome.kind, findings[0].kind]).toEqual([3, 'finished', 'step-cap']);
  });

  it('gives an unscripted reply 150 tokens in a dry run, and leaves recall empty', async () => {
    const [{ calls, probes, model }] = await playSuite({ scenarios: ['favourite-colour'] });
    expect(model).toBe('none');
    expect(calls.map(({ outputTokens, source }) => [outputTokens, source])).toEqual(
      Array(5).fill([150, 'estimate']),
    );
    expect(probes[0]).toMatchObject({ evidence: 'verbatim' });
    expect(probes[0].recalled).toBeUndefined();
  });

  it('keeps conversations apart and in order, whatever the concurrency', async () => {
    const { model } = await serve(({ messages, index }) => ({
      text: messages[0].content,
      delayMs: (index * 7) % 11,
    }));
    const scenario = (word) => ({
      name: word,
      turns: [{ user: word }, { user: 'And?' }, { user: 'Word?', expect: word }],
    });
    const vandal = (messages) => {
      messages[0].content = 'ruined';
      return messages;
    };
    const suite = {
      scenarios: ['heron', 'otter'].map(scenario),
      strategies: [{ use: vandal, name: 'vandal' }, 'full'],
      models: [model()],
    };
    const rows = async (concurrency) =>
      (await record(suite, { concurrency })).map(({ scenario: name, strategy, outcome, probes }) => [
        name,
        strategy,
        outcome.kind,
        probes[0]?.answer,
      ]);
    const expected = ['heron', 'otter'].flatMap((word) => [
      [word, 'vandal', 'error', undefined],
      [word, 'full', 'finished', word],
    ]);
    expect(await rows(1)).toEqual(expected);
    expect(await rows(4)).toEqual(expected);
  });

  it.each([
    [() => undefined, /returned nothing/],
    [() => [{ role: 'robot', content: 'x' }], /message 1 from the strategy is not valid \(role/],
    [() => [null], /message 1 from the strategy is not valid/],
    [() => Promise.reject(new Error('boom')), /boom/],
  ])('fails the conversation of a strategy that gives nonsense', async (use, message) => {
    const [{ outcome }] = await playSuite({
      scenarios: ['favourite-colour'],
      strategies: [{ use, name: 'mine' }],
    });
    expect(outcome).toMatchObject({
      kind: 'error',
      cause: 'strategy',
      turn: 1,
      message: expect.stringMatching(message),
    });
  });

  it('treats bare copies of its messages as the messages themselves', async () => {
    const use = (messages) => messages.map(({ role, content }) => ({ role, content }));
    const [copied, full] = await playSuite({
      scenarios: ['favourite-colour'],
      strategies: [{ use, name: 'copy' }, 'full'],
    });
    expect(copied.fired).toBe(false);
    expect(copied.entries).toEqual(full.entries);
  });

  it("adds the strategy's calls to a turn's latency, overlapping those made side by side", async () => {
    const { model } = await serve(() => ({ text: 'OK', delayMs: 5 }));
    const use = async (messages, { callModel }) => {
      await Promise.all(['a', 'b'].map((content) => callModel({ messages: [{ role: 'user', content }] })));
      return messages;
    };
    const [{ calls, turns }] = await record({
      scenarios: [{ name: 's', turns: live(1) }],
      strategies: [{ use, name: 'two' }],
      models: [model()],
    });
    const [a, b, reply] = calls.map(({ latencyMs }) => latencyMs);
    expect(turns[0].latencyMs).toBeCloseTo(Math.max(a, b) + reply);
  });
});

it("counts the wait for a summary before a live turn's scripted tool round", async () => {
  const { model } = await serve();
  const turns = [
    { user: 'One', assistant: 'Noted.' },
    { user: 'Two', calls: [{ tool: 'look', result: 'x' }] },
  ];
  const use = async (messages, { callModel }) => {
    if (messages.length === 3) await callModel({ messages });
    return messages;
  };
  const [conversation] = await record({
    scenarios: [{ name: 's', turns }],
    strategies: [{ use, name: 'mine' }],
    models: [model()],
  });
  const [summary, reply] = conversation.calls.flatMap(({ latencyMs }) => latencyMs ?? []);
  expect(conversation.turns[1].latencyMs).toBeCloseTo(summary + reply);
});

it("gives a strategy's call a placeholder of its maximum size in a dry run", async () => {
  const strategies = [{ use: 'summary', maxMessages: 8, keepRecent: 2, maxSummaryTokens: 333 }];
  const [{ calls }] = await playSuite({ scenarios: ['favourite-colour'], strategies });
  expect(calls.filter(({ purpose }) => purpose === 'strategy')).toMatchObject([{ outputTokens: 333 }]);
});
