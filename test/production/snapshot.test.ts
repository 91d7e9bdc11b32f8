import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { followsTape, sameValue, snapshot, tapeOf } from '../../strategies/production/snapshot.ts';

/** So few leaves and keys that two values are often nearly the same. */
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', 0, 1, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('a', 'b'), tie('value')),
  ),
}));

test("a value follows its own tape, and another's only if they hold the same", async () => {
  await fc.assert(
    fc.property(value, value, (first, second) => {
      const tape = tapeOf(snapshot(first));
      expect(followsTape(first, tape)).toBe(true);
      expect(!followsTape(second, tape) || sameValue(first, second)).toBe(true);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
