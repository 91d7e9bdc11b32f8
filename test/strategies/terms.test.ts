import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { termsOf } from '../../strategies/retrieval/terms.ts';
import { STOP_WORD, Vocabulary } from '../../strategies/retrieval/vocabulary.ts';

test('the quick reading of plain text finds the terms of its words', async () => {
  const vocabulary = new Vocabulary();
  const texts = fc.string({
    unit: fc.constantFrom(...'aapz019 _-', 'the', 'running', 'aaaaaaaaa'),
    maxLength: 40,
  });
  await fc.assert(
    fc.property(texts, (text) => {
      const words = (text.match(/[a-z\d]+/g) ?? []).map((word) => vocabulary.termOfWord(word));
      expect(termsOf(text, vocabulary)).toEqual(words.filter((term) => term !== STOP_WORD));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('other scripts are read in their place among plain words', () => {
  const vocabulary = new Vocabulary();
  const terms = termsOf('Cats don’t visit the Café,東京 in 2024', vocabulary);
  expect(terms.map((term) => vocabulary.spellings[term]).join()).toBe('cat,visit,cafe,東,東京,京,2024');
});
