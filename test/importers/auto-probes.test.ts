import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createSearch } from '../../harness/scoring/needs.ts';
import { scoreNextStep } from '../../harness/scoring/next-step.ts';
import { importData, messagesOf } from './files.ts';
import { assistant, OPENAI_CHAT, toolRound, user } from './samples.ts';

const LINE = '    const total = prices.reduce(add, 0) + tax;';
const load = async (chat, options = {}) =>
  (await importData('transcript', chat, { probes: 'auto', ...options })).scenarios[0];
const stepsOf = async (chat) => Object.values((await load(chat)).steps.byReply);
const later = (said, input, result = 'ok') => [
  user(said),
  assistant('I see.'),
  user('Go on.'),
  ...toolRound('act', input, result),
];

describe('the needs of a step', () => {
  it('make one probe, and leave the conversation as it was', async () => {
    const scenario = await load(OPENAI_CHAT);
    const [, , result, , , , , reply] = messagesOf(scenario);
    expect(scenario.steps).toEqual({
      score: 'question',
      byReply: {
        [reply.id]: {
          question: expect.stringMatching(/call refund\b.*as payment\?/),
          expected: 'pay_88231',
          expect: { all: ['pay_88231'] },
          category: 'tool-argument',
          needs: [{ text: 'pay_88231', kind: 'literal', source: result.id, from: 'tool' }],
        },
      },
    });
    expect(scenario.turns).toEqual((await load(OPENAI_CHAT, { probes: 'none' })).turns);
  });

  it.each([
    ['a path in a command', 'See src/app.ts.', { command: 'cat "./src/app.ts" | head' }, ['src/app.ts']],
    [
      'camel case and a commit',
      'loadConfig broke in 9f3c2ab',
      { q: 'loadConfig 9f3c2ab' },
      ['loadConfig', '9f3c2ab'],
    ],
    ['a short code', 'Flight HAT004.', { legs: [{ flight: 'HAT004' }] }, ['HAT004']],
    [
      'capitals or digits named as ids',
      'NQNUSR, 48213',
      { id: 'NQNUSR', order_id: 48213 },
      ['NQNUSR', '48213'],
    ],
    ['a code in unspaced text', '注文番号はA7731です', { order: 'A7731' }, ['A7731']],
    ['no part of a longer code', 'Order A77310', { order: 'A7731' }, []],
    ['no word, amount or date', 'ECONOMY 12500 2024-05-01', { a: 'ECONOMY', b: 12500, c: '2024-05-01' }, []],
    ['a line read with its number', `  12→${LINE}`, { old: `${LINE}\n}` }, [LINE]],
    [
      'a line in a patch',
      LINE,
      { patch: `@@\n ${LINE}\n-${LINE}\n+  a line that is new and long enough` },
      [LINE],
    ],
  ])('hold %s', async (_, said, input, needs) => {
    const steps = await stepsOf(later(said, input));
    expect(steps.flatMap((step) => step.needs.map(({ text }) => text))).toEqual(needs);
  });

  it.each([
    ['a call that failed', later('ORD-7731', { order: 'ORD-7731' }, 'Error: no such order')],
    ['the newest message', [user('ORD-7731'), ...toolRound('act', { order: 'ORD-7731' }, 'ok')]],
    [
      'the system prompt',
      [{ role: 'system', content: 'ORD-7731' }, ...later('ORD-7731', { order: 'ORD-7731' })],
    ],
    [
      'what the model made',
      [user('Hi'), assistant('Call it ORD-7731'), ...later('ORD-7731', { order: 'ORD-7731' })],
    ],
  ])('skip %s', async (_, chat) => {
    expect(await stepsOf(chat)).toEqual([]);
  });

  it('are asked for without being given away', async () => {
    const [step] = await stepsOf(
      later(`src/cart.ts\n${LINE}`, { old: LINE, run: 'cp src/cart.ts src/cart.ts~' }),
    );
    expect(step).toMatchObject({ category: 'copied-text', needs: [{ from: 'user' }, { from: 'user' }] });
    expect(step.expect.all).toEqual([LINE.trim(), 'src/cart.ts']);
    for (const value of step.expect.all) expect(step.question).not.toContain(value);
  });

  it('are found wherever `includes` finds them', async () => {
    const text = (minLength, maxLength) =>
      fc.string({ unit: fc.constantFrom('a', 'b', '語'), minLength, maxLength });
    const property = fc.property(text(40, 90), fc.array(text(1, 8)), fc.nat(10), (content, short, at) => {
      const wanted = [...short, content.slice(at), `${content.slice(at)}a`];
      expect(createSearch(wanted)(content)).toEqual(new Set(wanted.filter((each) => content.includes(each))));
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('score: next-step', () => {
  const call = (name, input) => ({ id: 'c', name, input });
  const step = {
    needs: [{ text: 'pay_88231', kind: 'literal', source: 'm3', from: 'tool' }],
    logged: [call('refund', { payment: 'pay_88231' })],
    inView: ['The other payment is pay_10001.'],
    dropped: [call('find', { order: 'ORD-7731', description: 'Find it' })],
  };

  it.each([
    [[call('refund', { payment: 'pay_88231', why: 'asked' })], true, /needed values/],
    [[call('find', { description: 'Look again', order: 'ORD-7731' })], false, /^repeats a call to find/],
    [[call('refund', { payment: 'pay_882310' })], false, /^made up a value: "pay_882310"/],
    [[call('refund', { payment: 'pay_10001' })], false, /^did something else: calls refund without/],
    [[], false, /calls no tool/],
  ])('scores %j', (calls, passed, reason) => {
    expect(scoreNextStep({ ...step, calls })).toEqual({ passed, reason: expect.stringMatching(reason) });
  });

  it('is set on the entry, with automatic probes', async () => {
    expect((await load(OPENAI_CHAT, { score: 'next-step' })).steps.score).toBe('next-step');
    await expect(load(OPENAI_CHAT, { score: 'next-step', probes: 'none' })).rejects.toThrow(/probes: auto/);
  });
});
