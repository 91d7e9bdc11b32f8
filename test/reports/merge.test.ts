import { expect, test } from 'vitest';
import { InputError } from '../../harness/errors/errors.ts';
import { mergeResults } from '../../reports/merge.ts';
import { across, log } from './logs.ts';

const whole = log(across(5, { full: () => ({}), window: () => ({}) }), { notices: ['Skipped a line.'] });

function shard(index, count, suiteDigest = 'a') {
  const scenarios = whole.scenarios.filter((_, place) => place % count === index - 1);
  return {
    ...whole,
    scenarios,
    conversations: whole.conversations.filter(({ scenario }) =>
      scenarios.some(({ name }) => name === scenario),
    ),
    selection: {
      filtered: false,
      shard: { index, count, suiteDigest, scenarios: whole.scenarios.map(({ name }) => name) },
    },
  };
}

test.each([1, 3, 7])('%i shards in any order equal the unsharded run', (count) => {
  expect(
    mergeResults(Array.from({ length: count }, (_, place) => shard(count - place, count))),
  ).toStrictEqual(whole);
});

test.each([
  ['Shard 2/3 is missing', [shard(1, 3), shard(3, 3)]],
  ['Shard 1/2 is given more than once', [shard(1, 2), shard(2, 2), shard(1, 2)]],
  ['differ in suite', [shard(1, 2), shard(2, 2, 'b')]],
  ['differ in number of shards', [shard(1, 2), shard(2, 3)]],
  ['differ in mode', [shard(1, 2), { ...shard(2, 2), mode: 'dry-run' }]],
  ['Input 2 of the merge is not a shard', [shard(1, 2), whole]],
  ['scenario "s1"', [shard(1, 2), { ...shard(2, 2), conversations: [] }]],
  ['nothing to merge', []],
])('refuses: %s', (message, shards) => {
  expect(() => mergeResults(shards)).toThrow(InputError);
  expect(() => mergeResults(shards)).toThrow(message);
});
