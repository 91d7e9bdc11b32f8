import { describe, expect, test } from 'vitest';
import { textOf } from '../../harness/messages/message.ts';
import { holdsText } from '../../harness/scoring/text-match.ts';
import { createCounter } from '../../harness/tokens/counter.ts';
import { builtInNames, listBuiltIns } from '../../scenarios/built-ins.ts';

const library = listBuiltIns();
const named = (name) => library.find((scenario) => scenario.name === name);
const history = (turns) => turns.filter((turn) => !turn.aside).flatMap((turn) => turn.messages);
const tokens = (scenario) => createCounter()(history(scenario.turns));

const DOMAINS = ['support', 'coding-agent', 'research', 'personal-assistant'];
const LANGUAGES = ['english', 'spanish', 'german', 'japanese'];
/** Their answers are worked out from the evidence, or restated in several of its turns. */
const DERIVED = ['aggregation', 'temporal', 'learnt-rule', 'invented-rule'];

test('each file is named after its scenario', () => {
  expect(library.map(({ name }) => name)).toEqual(builtInNames());
});

test('every ability has a probe', () => {
  const categories = library.flatMap(({ turns }) =>
    turns.flatMap(({ probes }) => probes.map(({ category }) => category)),
  );
  expect([...new Set(categories)].sort().join(' ')).toBe(
    'abstention aggregation changing-list constraints contradiction deferred-instruction invented-rule learnt-rule ' +
      'look-alike single-fact standing-rule temporal update valid-history whole-history work-state',
  );
});

describe.each(library)('$name', (scenario) => {
  const probes = scenario.turns.flatMap((turn) => turn.probes.map((probe) => ({ turn, ...probe })));
  const wanted = (probe) =>
    [...(probe.expect.all ?? []), ...(probe.expect.any ? [probe.expect.any] : [])].map((entry) =>
      [entry].flat(),
    );
  const holds = (text, spellings) => spellings.some((words) => holdsText(text, words));

  test('is described and tagged, and needs no judge', () => {
    expect(scenario.description).toBeTruthy();
    expect(scenario.tags.filter((tag) => DOMAINS.includes(tag))).toHaveLength(1);
    expect(scenario.tags.filter((tag) => LANGUAGES.includes(tag))).toHaveLength(1);
    expect(probes.some(({ category }) => scenario.tags.includes(category))).toBe(true);
    for (const probe of probes) expect(probe.expect.judge).toBeUndefined();
  });

  test('gives no answer away in a question, the system prompt or a tool definition', () => {
    const always = [
      scenario.system,
      JSON.stringify(scenario.tools.map(({ results, ...definition }) => definition)),
    ];
    for (const probe of probes) {
      for (const entry of wanted(probe))
        expect(holds([probe.question, ...always].join('\n'), entry), entry[0]).toBe(false);
    }
  });

  test('holds each answer in its evidence and nowhere else', () => {
    const liveResults = scenario.tools
      .flatMap(({ results }) => results.map(({ result }) => result))
      .join('\n');
    for (const probe of probes.filter(({ category }) => !DERIVED.includes(category))) {
      const isEvidence = ({ id }) =>
        probe.evidence?.some((ref) => ref.message === id || id.startsWith(`t${ref.turn}.`));
      const earlier = history(scenario.turns.slice(0, probe.turn.number - 1));
      const evidence = earlier.filter(isEvidence).map(textOf).join('\n');
      // A reply or call may echo a fact in its own turn; filler may not.
      const turnsOfEvidence = new Set(earlier.filter(isEvidence).map(({ id }) => id.split('.')[0]));
      const filler = earlier
        .filter(({ id }) => !turnsOfEvidence.has(id.split('.')[0]))
        .map(textOf)
        .join('\n');
      for (const entry of wanted(probe)) {
        expect(holds(`${evidence}\n${liveResults}`, entry), `${entry[0]} in the evidence`).toBe(true);
        expect(holds(filler, entry), `${entry[0]} in the filler`).toBe(false);
      }
    }
  });

  test('never repeats a reply or result of any length', () => {
    const texts = history(scenario.turns)
      .filter(({ role, content }) => role !== 'user' && content.length > 20)
      .map(({ content }) => content);
    expect(new Set(texts).size).toBe(texts.length);
  });
});

test('the starters are small and need no tool calling', () => {
  const starters = library.filter(({ tags }) => tags.includes('starter'));
  expect(starters).toHaveLength(6);
  for (const scenario of starters) {
    expect(tokens(scenario)).toBeLessThan(2500);
    expect(scenario.tools).toEqual([]);
  }
  expect(tokens(named('incident-loop'))).toBeGreaterThan(2048 * 0.8 + 200);
});

test.each(['favourite-colour', 'japan-trip'])('%s is five live turns', (name) => {
  expect(named(name).turns.map(({ live, aside }) => live && !aside)).toEqual(Array(5).fill(true));
});
