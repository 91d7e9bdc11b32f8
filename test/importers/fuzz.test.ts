import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../harness/errors/errors.ts';
import { holdsText } from '../../harness/scoring/text-match.ts';
import { importData } from './files.ts';
import { AI_SDK_UI, CLAUDE_CODE, CODEX, GEMINI, LANGCHAIN, MINI_SWE_AGENT, PI, TRACES } from './logs.ts';
import { ANTHROPIC_CHAT, LOCOMO, LONGMEMEVAL, OPENAI_CHAT } from './samples.ts';

const RUNS = { seed: 1, numRuns: 100 };
const TRANSCRIPT = { probes: 'auto', redact: true };
const CASES = [
  ['LoCoMo', 'locomo', [LOCOMO], {}],
  ['LongMemEval', 'longmemeval', [LONGMEMEVAL], {}],
  ['OpenAI', 'transcript', [OPENAI_CHAT], TRANSCRIPT],
  ['Anthropic', 'transcript', ANTHROPIC_CHAT, TRANSCRIPT],
  ...Object.entries({ CLAUDE_CODE, CODEX, PI, MINI_SWE_AGENT, AI_SDK_UI, GEMINI, LANGCHAIN, ...TRACES }).map(
    ([name, sample]) => [name, 'transcript', sample, TRANSCRIPT],
  ),
];

const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])])
    : [];

function mutated(sample, changes) {
  const copy = structuredClone(sample);
  for (const [path, value] of changes) {
    const parent = path.slice(0, -1).reduce((inner, key) => inner?.[key], copy);
    if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = structuredClone(value);
  }
  return copy;
}

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    undefined,
    null,
    '',
    [],
    {},
    [null],
    'user',
    'tool',
    'system',
    '__proto__',
    'constructor',
    '<|endoftext|>',
  ),
);

/** An import is refused with an InputError, or gives scenarios that the loop can rely on. */
async function expectSound(from, data, options) {
  const loaded = await importData(from, data, options).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toContain('data.json');
  });
  for (const { turns, system = '' } of loaded?.scenarios ?? []) {
    expect(system).toBeTypeOf('string');
    const messages = turns.flatMap((turn) => turn.messages);
    const ids = messages.map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    for (const { content, native } of messages) {
      expect([typeof content, typeof (native?.reasoning ?? '')]).toEqual(['string', 'string']);
    }
    for (const turn of turns) expect(Number.isFinite(turn.at ?? 0)).toBe(true);
    for (const probe of turns.flatMap((turn) => turn.probes)) {
      for (const { message } of probe.evidence ?? []) expect(ids).toContain(message);
      if (probe.atNextRequest) expect(holdsText(probe.question, probe.expected)).toBe(false);
    }
  }
}

describe.each(CASES)('a damaged %s file', (_, from, sample, options) => {
  it('is read or refused when values are swapped', async () => {
    const changes = fc.array(fc.tuple(fc.constantFrom(...pathsIn(sample)), oddValue), {
      minLength: 1,
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(changes, (list) => expectSound(from, mutated(sample, list), options)),
      RUNS,
    );
  });

  it('is read or refused when text is cut out or put in', async () => {
    const text = JSON.stringify(sample, null, 1);
    const splice = fc.tuple(fc.nat(text.length), fc.nat(40), fc.string({ maxLength: 3 }));
    await fc.assert(
      fc.asyncProperty(splice, ([at, cut, added]) =>
        expectSound(from, text.slice(0, at) + added + text.slice(at + cut), options),
      ),
      { ...RUNS, numRuns: 30 },
    );
  });
});
