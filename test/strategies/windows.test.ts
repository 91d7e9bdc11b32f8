import { describe, expect, test } from 'vitest';
import { createCounter } from '../../harness/tokens/counter.ts';
import { playAll, playOne, script } from './conversations.ts';

const chat = (turns, padding = '') =>
  Array.from({ length: turns }, (_, at) => `U${at + 1}${padding} A${at + 1}${padding}`);
const countTokens = createCounter();

describe('window', () => {
  test('keeps the newest turns', async () => {
    const { sent } = await playOne({ use: 'window', maxUserTurns: 3 }, chat(5));
    expect(sent.slice(2)).toEqual(['P U1 A1 U2 A2 U3', 'P U2 A2 U3 A3 U4', 'P U3 A3 U4 A4 U5']);
  });

  test('moves system messages to the front only when it trims', async () => {
    const { sent } = await playOne({ use: 'window', maxUserTurns: 2 }, ['U1 A1', 'U2 A2', 'N1 U3 A3']);
    expect(sent.at(-1)).toBe('P N1 U2 A2 U3');
    const roomy = await playOne({ use: 'window', maxUserTurns: 3 }, ['U1 A1', 'U2 A2', 'N1 U3 A3']);
    expect(roomy.sent.at(-1)).toBe('P U1 A1 U2 A2 N1 U3');
  });

  test('removeToolMessages drops a whole chain once it is answered', async () => {
    const { sent } = await playOne({ use: 'window', removeToolMessages: true }, [
      'U1 c1 c2+c3 A1',
      'U2 c4 A2',
    ]);
    expect(sent.slice(2)).toEqual(['P U1 c1 r1 c2+c3 r2 r3', 'P U1 A1 U2', 'P U1 A1 U2 c4 r4']);
  });
});

describe('last-messages', () => {
  test.each([
    [1, chat(3), 'P U3'],
    [4, chat(3), 'P A1 U2 A2 U3'],
    [5, chat(3), 'P U1 A1 U2 A2 U3'],
    [2, ['U1 A1', 'N1 U2 A2'], 'P A1 N1 U2'],
    [4, ['U1 c1+c2 A1', 'U2 A2'], 'P A1 U2'],
    [5, ['U1 c1+c2 A1', 'U2 A2'], 'P A1 U2'],
    [5, ['U1 c1 c2 c3 A1'], 'P U1 c2 r2 c3 r3'],
    [4, ['U1 c1 c2 c3 A1'], 'P U1 c3 r3'],
    [1, ['U1 c1 c2+c3 A1'], 'P U1 c2+c3 r2 r3'],
  ])('%i of %j is %s', async (maxMessages, lines, expected) => {
    expect((await playOne({ use: 'last-messages', maxMessages }, lines)).sent.at(-1)).toBe(expected);
  });
});

describe('token-window', () => {
  test('fills the budget to the token, tool definitions included', async () => {
    const scenario = { ...script(chat(3, '*20')), tools: [{ name: 'search', results: [] }] };
    const [whole] = await playAll(['full'], scenario);
    const size = whole.calls.at(-1).countedTokens;
    const [fits, over] = await playAll(
      [size, size - 1].map((maxTokens) => ({ use: 'token-window', maxTokens })),
      scenario,
    );
    expect(size).toBeGreaterThan(countTokens(whole.requests.at(-1)));
    expect([fits.sent.at(-1), over.sent.at(-1)]).toEqual(['P U1 A1 U2 A2 U3', 'P A1 U2 A2 U3']);
  });

  test('with trimTo, the start of the request holds between cuts', async () => {
    const { sent } = await playOne({ use: 'token-window', maxTokens: 200, trimTo: 60 }, chat(8, '*20'));
    expect(sent.map((request) => request.split(' ')[1])).toEqual([
      'U1',
      'U1',
      'U1',
      'U1',
      'A4',
      'A4',
      'A4',
      'A7',
    ]);
  });

  test('sends a question or fresh result that cannot fit, and says so', async () => {
    const { sent, kinds } = await playOne({ use: 'token-window', maxTokens: 50 }, [
      'U1 A1',
      'U2*200 c1 c2*200 A2',
    ]);
    expect(sent.slice(1)).toEqual(['P U2', 'P U2 c1 r1', 'P U2 c2 r2']);
    expect(new Set(kinds)).toEqual(new Set(['over-budget']));
  });
});
