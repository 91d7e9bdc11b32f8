import { expect, test } from 'vitest';
import * as z from 'zod';
import { documentOf } from '../../harness/input/document.ts';
import { loadScenarioEntry, scenarioEntrySchema } from '../../scenarios/load.ts';
import { folderWith, refusal } from '../input/scratch.ts';

const scenario = (name) => JSON.stringify({ name, turns: [{ user: 'Hello' }] });

async function names(entry, files = {}) {
  const { scenarios } = await loadScenarioEntry(
    documentOf({ scenarios: [entry] }, 'suite'),
    ['scenarios', 0],
    folderWith(files),
  );
  return scenarios.map(({ name }) => name);
}

test('an entry is a built-in, a tag, an inline scenario or a generator', async () => {
  expect(await names('favourite-colour')).toEqual(['favourite-colour']);
  expect(await names({ tag: ['japanese', 'german'] })).toEqual(['german-research', 'japanese-assistant']);
  expect(await names({ name: '../any text', turns: [{ user: 'a' }] })).toEqual(['../any text']);
  expect(await names({ generate: 'needle', name: 'n', count: 2 })).toEqual(['n-1', 'n-2']);
});

test('a glob is sorted by path, and a real name with brackets is no glob', async () => {
  const files = { 's/b.json': scenario('2'), 's/a.yaml': scenario('1'), 's/c/[x] (1).yaml': scenario('3') };
  expect(await names('./s/**/*.{yaml,json}', files)).toEqual(['1', '2', '3']);
  expect(await names('s/c/[x] (1).yaml', files)).toEqual(['3']);
});

test('a `from` entry goes to its importer', async () => {
  const chat = [
    { role: 'user', content: 'Hi' },
    { role: 'assistant', content: 'Hello' },
  ];
  expect(
    await names({ from: 'transcript', file: 'log.json' }, { 'log.json': JSON.stringify(chat) }),
  ).toHaveLength(1);
});

test.each([
  ['favorite-color', 'Did you mean "favourite-colour"?'],
  ['none/*.yaml', 'suite: scenarios[0]: no file matches "none/*.yaml".'],
  ['s', 'is a folder. For the files in it, write s/*.yaml.'],
  ['s/*.yaml', 's/b.yaml:1: name: "same" is also the name in s/a.yaml.'],
  [{ tag: 'suport' }, 'Did you mean "support"?'],
  [{ tags: 'support' }, 'Did you mean "tag"?'],
  [{ generate: 'needles' }, 'Did you mean "needle"?'],
  [{ genrate: 'needle', turns: 5 }, 'Did you mean "generate"?'],
  [{ form: 'locomo', file: 'a.json' }, 'Did you mean "from"?'],
  [{ name: 'a', turn: [{ user: 'a' }] }, 'Did you mean "turns"?'],
  [{ name: 'a' }, 'scenarios[0].turns: missing.'],
  [{ name: 'a', turns: [{ usr: 'a' }] }, 'scenarios[0].turns[0].usr: unknown key. Did you mean "user"?'],
])('%j is refused', async (entry, message) => {
  const files = { 's/a.yaml': scenario('same'), 's/b.yaml': scenario('same') };
  expect(await refusal(() => names(entry, files))).toContain(message);
});

test('the schema converts to JSON Schema, with its descriptions', () => {
  expect(JSON.stringify(z.toJSONSchema(scenarioEntrySchema, { io: 'input' }))).toContain('Asked on a fork');
});
