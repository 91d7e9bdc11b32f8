// scripts/check-install.sh type-checks and runs this in a folder where the package is installed.
import { defineStrategy, InputError, run } from 'ctxbench';
import { listStrategies } from 'ctxbench/strategies';
import { runScenario } from 'ctxbench/vitest';
import { expect, test } from 'vitest';

test('the library plays a typed strategy', async () => {
  const lastOne = defineStrategy((messages) =>
    messages.filter((each, at) => each.role === 'system' || at === messages.length - 1),
  );
  const { analysis } = await run({
    dryRun: true,
    suite: { scenarios: ['favourite-colour'], strategies: [{ use: lastOne }] },
  });
  expect(analysis.rows.map((row) => row.retention?.value)).toEqual([1, 0]);
  expect(listStrategies().map(({ use }) => use)).toContain('window');
});

test('the types and the loader refuse the same mistake', async () => {
  // @ts-expect-error: repeats is a number.
  await expect(run({ suite: { scenarios: ['favourite-colour'], repeats: 'two' } })).rejects.toThrow(
    InputError,
  );
});

test('the matchers are registered and typed', async () => {
  const played = await runScenario('favourite-colour', { strategy: { use: 'window', maxUserTurns: 3 } });
  expect(played).not.toRetain();
  // @ts-expect-error: the limit is a number.
  expect(() => expect(played).toSaveTokens('half')).toThrow('percentage');
});
