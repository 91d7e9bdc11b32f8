import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCounter } from '../../harness/tokens/counter.ts';
import { retrieve } from '../../strategies/retrieve.ts';

const countTokens = createCounter();
const SYSTEM = { id: 'system', role: 'system', content: 'Answer briefly.' };

let ids = 0;
const say = (role, content, more = {}) => ({ id: `m${++ids}`, role, content, ...more });
const user = (content) => say('user', content);
const assistant = (content) => say('assistant', content);
const round = (name, ...results) => [
  say('assistant', '', { toolCalls: results.map((_, at) => ({ id: `c${at}`, name, input: {} })) }),
  ...results.map((result, at) => say('tool', result, { toolCallId: `c${at}` })),
];

const TOPICS = ['weather', 'traffic', 'lunch', 'football', 'laundry', 'podcasts', 'recycling'];
const filler = (turns) =>
  Array.from({ length: turns }, (_, at) => [
    user(`Some idle remarks about ${TOPICS[at % 7]} and ${TOPICS[(at * 3) % 7]} today.`),
    assistant(`Yes, ${TOPICS[at % 7]} can be like that.`),
  ]).flat();

function select(history, maxTokens, { messages = history, cache = new Map(), toolTokens = 0 } = {}) {
  return retrieve.create({ maxTokens }).run(messages, { history, cache, countTokens, toolTokens });
}

/** Buries `old` in small talk and asks `question`. */
const ask = (old, question, maxTokens = 200) =>
  select([SYSTEM, ...filler(30), ...old, ...filler(30), user(question)], maxTokens);

describe('what it finds', () => {
  it.each([
    ['another form of a word', 'I am painting the shed green.', 'What did I paint?'],
    ['an irregular verb', 'I bought a kayak.', 'What did I buy?'],
    ['accents left out', 'Mon café est à Nîmes.', 'Nimes ?'],
    ['a Russian case ending', 'Моя квартира находится в Казани.', 'Что с квартирой?'],
    ['Japanese', '私の好きな果物は桃です。', '好きな果物は何ですか'],
    ['one Chinese character', '我的猫叫团子。', '猫呢？'],
    ['Thai', 'ฉันชอบกินมะม่วงมาก', 'มะม่วงอร่อยไหม'],
  ])('matches %s', async (_, fact, question) => {
    const message = user(fact);
    expect(await ask([message], question)).toContain(message);
    expect(await ask([message], 'Anything else?')).not.toContain(message);
  });

  it('keeps a reply that shares no word with the question', async () => {
    const reply = user('Biscuit.');
    expect(await ask([assistant('What is your spaniel called?'), reply], 'Name my spaniel.')).toContain(
      reply,
    );
  });

  it('prefers the speaker whom the question names', async () => {
    const lines = ['Ana', 'Ben', 'Cy', 'Di'].map((name) =>
      user(`${name}: The deadline for my part is close.`),
    );
    const history = [
      SYSTEM,
      ...lines.flatMap((line) => [line, ...filler(6)]),
      user("When is Ben's deadline?"),
    ];
    const sent = await select(history, 40);
    expect(lines.filter((line) => sent.includes(line))).toEqual([lines[1]]);
  });

  it('brings a tool result back with its call and the request for it', async () => {
    const old = [user('Look it up.'), ...round('track', 'Parcel held at the Leeds depot', 'No delay')];
    expect(await ask(old, 'Which depot was it?')).toEqual(expect.arrayContaining(old));
  });

  it('keeps the turn before the question, and spends what is left on recent turns', async () => {
    const history = [SYSTEM, ...filler(40), user('Go on.')];
    const sent = await select(history, 200);
    expect(sent.length).toBeGreaterThan(10);
    expect(sent.slice(-9)).toEqual(history.slice(-9));
  });

  it('leaves room for a match in a long turn of tool calls', async () => {
    const fact = user('My locker code is 4471.');
    const rounds = Array.from({ length: 30 }, () => round('wait', 'Nothing has happened yet.')).flat();
    const sent = await select([SYSTEM, fact, ...filler(20), user('Open my locker.'), ...rounds], 200);
    expect(sent).toContain(fact);
    expect(sent.slice(-6)).toEqual(rounds.slice(-6));
  });

  it('finds a rare word in a history where the other words are everywhere', async () => {
    const fact = user('The weather in Tromsø was dreadful.');
    const history = [SYSTEM, fact, ...filler(2000), user('Any remarks on the weather in Tromsø today?')];
    expect(await select(history, 200)).toContain(fact);
  });
});

describe('in a chain', () => {
  const old = [user('Look it up.'), ...round('track', 'Parcel held at the Leeds depot')];
  const history = [SYSTEM, ...old, ...filler(30), user('Which depot was it?')];

  it('sends the copy that an earlier step edited', async () => {
    const cleared = { ...old[2], content: '[cleared]' };
    const messages = history.map((message) => (message === old[2] ? cleared : message));
    const sent = await select(history, 150, { messages });
    expect(sent).toContain(cleared);
    expect(sent).not.toContain(old[2]);
  });

  it('keeps a summary, and adds matches from the part that it replaced', async () => {
    const summary = say('user', 'They asked about a parcel.', { meta: { summary: true } });
    const sent = await select(history, 150, { messages: [SYSTEM, summary, ...history.slice(-3)] });
    expect(sent.slice(0, 5)).toEqual([SYSTEM, summary, ...old]);
    expect(countTokens(sent)).toBeLessThanOrEqual(150);
  });
});

describe('on any conversation', () => {
  const text = fc
    .array(fc.constantFrom(...TOPICS, 'Ana:', '桃', '4471'), { maxLength: 12 })
    .map((w) => w.join(' '));
  const step = fc.array(text, { minLength: 1, maxLength: 3 }).map((results) => round('look', ...results));
  const turn = fc
    .tuple(text, fc.array(step, { maxLength: 3 }), fc.option(text))
    .map(([question, rounds, reply]) => [
      user(question),
      ...rounds.flat(),
      ...(reply ? [assistant(reply)] : []),
    ]);
  const conversation = fc
    .array(turn, { minLength: 1, maxLength: 12 })
    .map((turns) => [SYSTEM, ...turns.flat()]);

  /** Plays every request, giving the strategy its own last output plus what is new. */
  async function requestsOf(
    all,
    maxTokens,
    { toolTokens = 0, before = async (_history, _options) => {} } = {},
  ) {
    const cache = new Map();
    const requests = [];
    let messages = [];
    for (const [at, message] of all.entries()) {
      messages = [...messages, message];
      if (!['user', 'tool'].includes(message.role) || all[at + 1]?.role === 'tool') continue;
      const history = all.slice(0, at + 1);
      await before(history, { messages, cache });
      messages = await select(history, maxTokens, { messages, cache, toolTokens });
      requests.push({ history, sent: messages });
    }
    return requests;
  }

  it('sends a valid request within the budget, and everything while it fits', async () => {
    const property = fc.asyncProperty(
      conversation,
      fc.integer({ min: 21, max: 400 }),
      async (all, maxTokens) => {
        for (const { history, sent } of await requestsOf(all, maxTokens, { toolTokens: 20 })) {
          expect(sent).toEqual(history.filter((message) => sent.includes(message)));
          if (countTokens(history) + 20 <= maxTokens) expect(sent).toHaveLength(history.length);

          const question = history.findLast((message) => message.role === 'user');
          const fresh =
            history.at(-1).role === 'tool' ? history.slice(history.findLastIndex((m) => m.toolCalls)) : [];
          const needed = [SYSTEM, question, ...fresh];
          expect(needed.every((message) => sent.includes(message))).toBe(true);
          expect(countTokens(sent)).toBeLessThanOrEqual(Math.max(maxTokens - 20, countTokens(needed)));

          expect(sent[1].role).toBe('user');
          for (const [at, message] of sent.entries()) {
            const original = history.indexOf(message);
            if (message.role === 'tool') expect(sent[at - 1]).toBe(history[original - 1]);
            if (history[original + 1]?.role === 'tool') expect(sent[at + 1]).toBe(history[original + 1]);
            if (message.toolCalls) expect(['user', 'tool']).toContain(sent[at - 1].role);
          }
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  it('sends the same whether or not asides shared its cache', async () => {
    const property = fc.asyncProperty(conversation, turn, text, async (all, aside, question) => {
      const before = async (history, { messages, cache }) => {
        const more = [...aside, user(question)];
        const sent = await select([...history, ...more], 120, { messages: [...messages, ...more], cache });
        expect(sent).toEqual(await select([...history, ...more], 120, { messages: [...messages, ...more] }));
      };
      expect(await requestsOf(all, 120, { before })).toEqual(await requestsOf(all, 120));
    });
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });
});
