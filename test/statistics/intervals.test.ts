import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { intervalOf, RATE, sampleOf } from '../../harness/statistics/clustered.ts';
import { percentile } from '../../harness/statistics/percentile.ts';
import { ratioInterval } from '../../harness/statistics/ratio.ts';
import { studentBelow, studentT } from '../../harness/statistics/student-t.ts';

const clusters = (number, sum, count) => Array.from({ length: number }, () => ({ sum, count }));
const rate = (...groups) => intervalOf(sampleOf(groups.flat()), RATE);

test.each([
  [1, 12.706],
  [4, 2.776],
  [5, 2.571],
  [10, 2.228],
  [120, 1.98],
])('t with %i degrees of freedom is %f', (degrees, value) => {
  expect(studentT(degrees)).toBeCloseTo(value, 2);
  if (degrees > 1) expect(studentBelow(value, degrees)).toBeCloseTo(0.975, 4);
});

test("independent probes give Wilson's interval", () => {
  const { low, high } = rate(clusters(81, 1, 1), clusters(182, 0, 1));
  expect(low).toBeCloseTo(0.2553, 3);
  expect(high).toBeCloseTo(0.3662, 3);
});

test('copies of a probe add no certainty', () => {
  const once = rate(clusters(7, 1, 1), clusters(3, 0, 1));
  const copied = rate(clusters(7, 50, 50), clusters(3, 0, 50));
  expect(copied.low).toBeCloseTo(once.low, 12);
  expect(copied.high).toBeCloseTo(once.high, 12);
});

test('scenarios that agree give a narrower interval than scenarios that do not', () => {
  expect(rate(clusters(40, 5, 10)).low).toBeGreaterThan(
    rate(clusters(20, 10, 10), clusters(20, 0, 10)).low + 0.05,
  );
});

test('one large scenario is not made certain by small ones beside it', () => {
  expect(rate(clusters(1, 2000, 2000), clusters(100, 1, 1)).low).toBeLessThan(0.1);
});

test.each([1, 2, 5, 30])('%i scenarios that all agree give about the exact binomial bound', (number) => {
  const exact = 0.025 ** (1 / number);
  expect(Math.abs(rate(clusters(number, 9, 9)).low - exact)).toBeLessThan(0.03);
  expect(Math.abs(rate(clusters(number, 0, 9)).high - (1 - exact))).toBeLessThan(0.03);
});

test('an interval stays in range, has width, and one more miss never raises its low end', async () => {
  const cluster = fc
    .tuple(fc.integer({ min: 1, max: 30 }), fc.nat(30))
    .map(([count, sum]) => ({ count, sum: Math.min(sum, count) }));
  await fc.assert(
    fc.property(fc.array(cluster, { minLength: 1, maxLength: 25 }), ([first, ...rest]) => {
      const { value, low, high } = rate([first], rest);
      expect(low >= 0 && low <= value && value <= high && high <= 1 && low < high).toBe(true);
      if (first.sum > 0)
        expect(rate([{ ...first, sum: first.sum - 1 }], rest).low).toBeLessThanOrEqual(low + 1e-12);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('nothing measured gives nothing', () => {
  expect(sampleOf(clusters(2, 0, 0))).toBeUndefined();
  expect(percentile([], 50)).toBeUndefined();
  expect(ratioInterval([2])).toBeUndefined();
});

test('percentiles are by nearest rank, in numeric order', () => {
  const values = Array.from({ length: 20 }, (_, place) => 100 - 5 * place);
  expect([percentile(values, 50), percentile(values, 95), percentile([7], 95)]).toEqual([50, 95, 7]);
});

test('ratios are averaged geometrically', () => {
  const { value, low, high } = ratioInterval([1, 2, 4]);
  expect(value).toBeCloseTo(2);
  expect(low).toBeCloseTo(0.3575, 3);
  expect(high).toBeCloseTo(11.19, 2);
});
