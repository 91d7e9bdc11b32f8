import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentOf } from '../../harness/input/document.ts';
import { holdsText } from '../../harness/scoring/text-match.ts';
import { generateNeedles } from '../../scenarios/generators/needle.ts';
import { refusal } from '../input/scratch.ts';

const generate = (settings) => generateNeedles(documentOf({ generate: 'needle', ...settings }, 'suite'), []);
const probeOf = (scenario) => scenario.turns.at(-1).probes[0];
const holders = (scenario, text) =>
  scenario.turns.flatMap(({ number, messages }) =>
    messages.filter(({ content }) => holdsText(content, text)).map(({ role }) => ({ number, role })),
  );
const factOf = (scenario) => holders(scenario, probeOf(scenario).expect.all[0])[0];

test("the bytes are pinned, since users' recordings depend on them", () => {
  const digest = createHash('sha256')
    .update(JSON.stringify(generate({ turns: 60, count: 12, seed: 1 })))
    .digest('hex');
  expect(digest.slice(0, 16)).toMatchInlineSnapshot(`"ff057030be7dee85"`);
  expect(generate({ seed: 2 })[0].turns).not.toEqual(generate({ seed: 1 })[0].turns);
});

test('at any setting the fact stands once, where the evidence says, and only the question is live', async () => {
  const few = fc.option(fc.nat(4), { nil: undefined });
  const depth = fc.option(fc.double({ min: 0, max: 1, noNaN: true }), { nil: undefined });
  await fc.assert(
    fc.property(
      fc.record({ spare: fc.nat(12), seed: fc.nat(), updates: few, distractors: few, depth }),
      ({ spare, ...settings }) => {
        const turns = 2 + spare + (settings.updates ?? 0) + (settings.distractors ?? 0);
        for (const scenario of generate({ ...settings, turns, count: 13 })) {
          const { expect: checks, evidence } = probeOf(scenario);
          expect(scenario.turns.map(({ live }) => live)).toEqual([...Array(turns - 1).fill(false), true]);
          expect(holders(scenario, checks.all[0]).map(({ number }) => ({ turn: number }))).toEqual(evidence);
          for (const wrong of checks.none ?? []) expect(holders(scenario, wrong)).toHaveLength(1);
        }
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('by default depth is spread evenly, and each source and category meets near and far facts', () => {
  const scenarios = generate({ turns: 25, count: 24 });
  expect(scenarios.map((scenario) => factOf(scenario).number)).toEqual(
    Array.from({ length: 24 }, (_, at) => at + 1),
  );
  for (const half of [scenarios.slice(0, 12), scenarios.slice(12)]) {
    expect(new Set(half.map((scenario) => factOf(scenario).role))).toEqual(
      new Set(['user', 'assistant', 'tool']),
    );
    expect(new Set(half.map((scenario) => probeOf(scenario).category))).toEqual(
      new Set(['single-fact', 'update', 'look-alike']),
    );
  }
});

test('lists of depths and sources are crossed', () => {
  const facts = generate({ turns: 12, count: 4, depth: [0, 0.5], source: ['user', 'tool'], updates: 0 }).map(
    factOf,
  );
  expect(facts.map(({ number, role }) => `${role} ${number}`)).toEqual([
    'user 1',
    'user 6',
    'tool 1',
    'tool 6',
  ]);
});

test('outdated values come before the final one and must lose', () => {
  const [scenario] = generate({ turns: 30, count: 1, depth: 0.5, updates: 3, distractors: 0 });
  const { none } = probeOf(scenario).expect;
  expect(none).toHaveLength(3);
  for (const old of none) expect(holders(scenario, old)[0].number).toBeLessThan(factOf(scenario).number);
});

test('with `live`, the model answers the filler', () => {
  const [scenario] = generate({ turns: 10, count: 1, live: true });
  expect(scenario.turns.filter(({ live }) => live)).toHaveLength(9);
});

test('filler is varied', () => {
  const [scenario] = generate({ turns: 200, count: 1 });
  expect(new Set(scenario.turns.map(({ messages }) => messages[0].content)).size).toBeGreaterThan(180);
});

test('entries that differ in any setting have different names', () => {
  const entries = [
    {},
    { turns: 41 },
    { count: 11 },
    { seed: 2 },
    { depth: 0 },
    { source: 'tool' },
    { updates: 1 },
    { distractors: 1 },
    { live: true },
  ];
  const names = entries.flatMap((settings) => generate(settings).map(({ name }) => name));
  expect(new Set(names).size).toBe(names.length);
});

test.each([
  [{ turns: 50_000, count: 10_000 }, 'over the limit of 1000000'],
  [{ turns: 4, updates: 2, distractors: 2 }, 'take 6 turns'],
  [{ depth: 50 }, 'depth: 50 is out of range. Use at most 1.'],
  [{ source: 'tools' }, 'Did you mean "tool"?'],
])('%j is refused', async (settings, message) => {
  expect(await refusal(() => generate(settings))).toContain(message);
});
