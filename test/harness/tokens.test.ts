import * as fc from 'fast-check';
import { countTokens, decode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { countO200k } from '../../harness/tokens/o200k.ts';

const reference = (text) => countTokens(text, { disallowedSpecial: new Set() });

const PARTS = [
  ...[
    'a',
    'the',
    'Word',
    'HTTP',
    'camelCase',
    "'s",
    "'LL",
    "'",
    '1',
    '2024',
    '.',
    '//',
    '/',
    '_',
    '=>',
    '\0',
    '\x1f',
  ],
  ...[
    ' ',
    '  ',
    '\t',
    '\n',
    '\r\n',
    '\v',
    '\f',
    '\u00a0',
    '\u0085',
    '\u2028',
    '\u3000',
    '\ufeff',
    '<|endoftext|>',
  ],
  ...['é', 'É', 'e\u0301', 'ſ', '’', '日本語', 'ไทย', '٣', '½', '😀', '👩‍💻', '\ud83d', '\udc00', '\ufffd'],
];

test.each([
  [
    'every mix of words, marks, spaces and scripts',
    fc.string({ unit: fc.constantFrom(...PARTS), maxLength: 30 }),
  ],
  ['any ASCII', fc.string({ unit: 'binary-ascii', maxLength: 60 })],
  ['any Unicode', fc.string({ unit: 'binary', maxLength: 30 })],
  ['any tokens in a row', fc.array(fc.nat(199_997), { maxLength: 20 }).map(decode)],
])('counts as gpt-tokenizer does: %s', async (_, texts) => {
  await fc.assert(
    fc.property(texts, (text) => countO200k(text) === reference(text)),
    { seed: 1, numRuns: 5000 },
  );
});

test('counts very long pieces and texts as gpt-tokenizer does', () => {
  const texts = ['a', ' ', '=', '語', '\n'].flatMap((unit) =>
    [666, 2000, 2001].map((n) => `x ${unit.repeat(n)}y`),
  );
  texts.push('Ünïcode and plain words. '.repeat(20_000));
  expect(texts.map(countO200k)).toEqual(texts.map(reference));
});

test('counts the same once it can remember no more pieces', () => {
  const word = (at) => ` zq${at.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}x`;
  const text = Array.from({ length: 120_000 }, (_, at) => word(at)).join('');
  const count = reference(text);
  expect([countO200k(text), countO200k(text)]).toEqual([count, count]);
});
