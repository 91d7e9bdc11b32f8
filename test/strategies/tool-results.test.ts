import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createCounter } from '../../harness/tokens/counter.ts';
import { createContext } from '../../strategies/index.ts';
import { playOne } from './conversations.ts';

const countTokens = createCounter();

describe('mask-tool-results', () => {
  test('waits until a batch is worth freeing, and only appends in between', async () => {
    const entry = { use: 'mask-tool-results', keepTokens: 120, minTokens: 150 };
    const { sent } = await playOne(entry, ['U1 c1*100 c2*100 c3*100 c4*100 c5*100 A1']);
    expect(sent.slice(2)).toEqual([
      'P U1 c1 r1 c2 r2',
      'P U1 c1 - c2 - c3 r3',
      'P U1 c1 - c2 - c3 r3 c4 r4',
      'P U1 c1 - c2 - c3 - c4 - c5 r5',
    ]);
  });

  test('leaves unread results, and those shorter than the placeholder', async () => {
    const entry = { use: 'mask-tool-results', keepTokens: 0, minTokens: 0 };
    const { sent } = await playOne(entry, ['U1 c1 c2*50 c3+c4*50 A1']);
    expect(sent.at(-1)).toBe('P U1 c1 r1 c2 - c3+c4 r3 r4');
  });
});

describe('shrink-tool-results', () => {
  async function shrunk(content, options = {}) {
    const call = { id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } };
    const { messages } = await createContext({ use: 'shrink-tool-results', ...options }).prepare([
      { role: 'user', content: 'Read it.' },
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: 'a', content },
    ]);
    return messages.at(-1).content;
  }

  test('minifies JSON without touching numbers, strings or repeated keys', async () => {
    const text =
      '{\n "id": 12345678901234567890,\n "id": 1.50,\n "s": "a  \\"b\\"  \\u00e9 \\\\", "t": [ 1e3 ]\n}\n';
    expect(await shrunk(text)).toBe(
      '{"id":12345678901234567890,"id":1.50,"s":"a  \\"b\\"  \\u00e9 \\\\","t":[1e3]}',
    );
    expect(await shrunk(text, { minifyJson: false })).toBe(text);
    expect(await shrunk('[info]  two  spaces')).toBe('[info]  two  spaces');
  });

  test('keeps whole lines from both ends', async () => {
    const lines = Array.from({ length: 500 }, (_, at) => `this is line ${at}.`);
    const kept = (await shrunk(lines.join('\n'), { maxResultTokens: 100 })).split('\n');
    expect([kept[0], kept.at(-1)]).toEqual([lines[0], lines.at(-1)]);
    expect(kept.filter((line) => !lines.includes(line))).toEqual(['[... cut ...]']);
  });

  test('meets the cap and never cuts inside an emoji', async () => {
    const emoji = fc.constantFrom('👩‍👩‍👧‍👦', '🇳🇴', '👍🏽', '😀');
    const property = fc.asyncProperty(
      emoji,
      fc.integer({ min: 10, max: 150 }),
      async (one, maxResultTokens) => {
        const text = await shrunk(one.repeat(200), { maxResultTokens });
        expect(countTokens(text)).toBeLessThanOrEqual(maxResultTokens);
        expect(text.replaceAll(one, '')).toBe('\n[... cut ...]\n');
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('in a chain, masking counts the shrunken sizes', async () => {
    const mask = { use: 'mask-tool-results', keepTokens: 120, minTokens: 1 };
    const steps = [{ use: 'shrink-tool-results', maxResultTokens: 50 }, mask];
    const { sent } = await playOne({ use: 'chain', steps }, ['U1 c1*500 c2*500 c3*500 A1']);
    expect(sent.at(-1)).toBe('P U1 c1 - c2 r2 c3 r3');
  });
});
