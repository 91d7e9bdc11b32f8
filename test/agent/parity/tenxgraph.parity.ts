import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findPairFaults } from '../../../harness/context/tool-pairs.ts';
import { lines, lookup, playAlone, pythonAgent } from './support.ts';

const SYSTEM = 'Answer briefly.';
const isMain = ({ messages }) => messages[0].content === SYSTEM;

/** For each turn, the number of calls in each of its tool rounds. */
const turnsWith = (maxRounds: number) =>
  fc.array(fc.array(fc.integer({ min: 1, max: 2 }), { maxLength: maxRounds }), {
    minLength: 12,
    maxLength: 20,
  });

/** The model follows the plan whatever it is sent, and a summary lists the questions and answers shown. */
function modelFor(turns: number[][]) {
  const steps = turns.flatMap((rounds, turn) => [
    ...rounds.map((calls, round) => ({
      toolCalls: Array.from({ length: calls }, (_, at) => {
        const step = `s${turn}_${round}_${at}`;
        return { id: step, name: 'lookup', input: { step } };
      }),
    })),
    `A${turn + 1}`,
  ]);
  return (request) =>
    isMain(request)
      ? steps.shift()
      : `Notes on ${request.messages.at(-1).content.match(/\b[QA]\d+\b/g) ?? 'tools'}`;
}

async function playBoth(turns: number[][], ours: object, theirs: object) {
  const results = turns.flatMap((rounds, turn) =>
    rounds.flatMap((calls, round) =>
      Array.from({ length: calls }, (_, at) => ({
        when: { step: `s${turn}_${round}_${at}` },
        result: `r${turn}_${round}_${at}`,
      })),
    ),
  );
  const scenario = {
    name: 'random',
    system: SYSTEM,
    tools: [{ ...lookup(0), results: [...results, 'none'] }],
    turns: turns.map((_, at) => ({ user: `Q${at + 1}` })),
  };
  const play = async (strategy) =>
    (await playAlone(scenario, strategy, modelFor(turns))).requests.filter(isMain);
  const [built, real] = [await play(ours), await play(pythonAgent('tenxgraph_agent.py', theirs))];
  expect(real).toHaveLength(turns.flat().length + turns.length);
  return { built, real };
}

const samples = <Value>(arbitrary: fc.Arbitrary<Value>, seed: number) =>
  fc.sample(fc.noBias(arbitrary), { seed, numRuns: 5 });
const limit = (min: number, max: number) => fc.integer({ min, max });

describe('window sends what MessageContextManager sends', async () => {
  // 10xGraph removes a chain of several rounds one round at a time, so those are compared without removal.
  test.each([
    ...(await samples(fc.record({ turns: turnsWith(3), max: limit(1, 6), remove: fc.constant(false) }), 1)),
    ...(await samples(fc.record({ turns: turnsWith(1), max: limit(1, 6), remove: fc.constant(true) }), 2)),
  ])('$max turns, removing tool messages: $remove', async ({ turns, max, remove }) => {
    const { built, real } = await playBoth(
      turns,
      { use: 'window', maxUserTurns: max, removeToolMessages: remove },
      { manager: 'window', max_messages: max, remove_tool_msgs: remove },
    );
    expect(built.map(lines)).toEqual(real.map(lines));
    expect(lines(real.at(-1))).not.toContain('user: Q1');
  });
});

describe('summary sends what SummaryContextManager sends', async () => {
  const playSummaries = ({ turns, keep, above, remove }) =>
    playBoth(
      turns,
      { use: 'summary', maxMessages: keep + above, keepRecent: keep, removeToolMessages: remove },
      { manager: 'summary', max_messages: keep + above, keep_recent: keep, remove_tool_msgs: remove },
    );

  test.each([
    ...(await samples(
      fc.record({ turns: turnsWith(0), keep: limit(1, 8), above: limit(0, 6), remove: fc.constant(false) }),
      3,
    )),
    ...(await samples(
      fc.record({ turns: turnsWith(1), keep: limit(4, 8), above: limit(0, 6), remove: fc.constant(true) }),
      4,
    )),
  ])('keeping $keep, at $above more, removing tool messages: $remove', async (sample) => {
    const { built, real } = await playSummaries(sample);
    expect(built.map(lines)).toEqual(real.map(lines));
    expect(lines(real.at(-1))[1]).toMatch(/^assistant: Notes on Q1/);
  });

  test('with tool rounds, until 10xGraph parts a result from its call or drops the question', async () => {
    const settings = fc.record({
      // Most cuts in a talk that is full of tools fall inside a round, which would leave little to compare.
      turns: turnsWith(2).map((turns) => turns.map((rounds, at) => (at % 4 === 3 ? rounds : []))),
      keep: limit(6, 9),
      above: limit(2, 6),
      remove: fc.constant(false),
    });
    const question = (request) => lines(request).findLast((line) => line.startsWith('user: '));
    let summarised = 0;
    for (const sample of await samples(settings, 5)) {
      const { built, real } = await playSummaries(sample);
      const faulty = real.findIndex(
        (request, at) =>
          findPairFaults(request.drafts).length > 0 || question(request) !== question(built[at]),
      );
      const sound = real.slice(0, faulty === -1 ? undefined : faulty).map(lines);
      expect(built.slice(0, sound.length).map(lines)).toEqual(sound);
      expect(built.flatMap(({ drafts }) => findPairFaults(drafts))).toEqual([]);
      summarised += sound.filter((sent) => /^assistant: Notes.*tool: /s.test(sent.slice(1).join())).length;
    }
    expect(summarised).toBeGreaterThan(10);
  });
});
