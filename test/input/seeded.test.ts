import { expect, test } from 'vitest';
import { seededRandom } from '../../harness/random/seeded.ts';

const draw = (seed, length) => Array.from({ length }, seededRandom(seed));

test('a seed fixes the numbers, and its neighbour gives others', () => {
  expect(draw(1, 5)).toEqual(draw(1, 5));
  expect(draw(2, 5)).not.toEqual(draw(1, 5));
});

test('the numbers fill [0, 1) evenly', () => {
  const tenths = Array(10).fill(0);
  for (const value of draw('even', 20_000)) tenths[Math.floor(value * 10)]++;
  expect(Object.keys(tenths)).toHaveLength(10);
  for (const count of tenths) expect(Math.abs(count - 2000)).toBeLessThan(170);
});
