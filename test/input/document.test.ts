import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { InputError } from '../../harness/errors/errors.ts';
import { documentOf, readDocument } from '../../harness/input/document.ts';
import { parseYaml } from '../../harness/input/parse-yaml.ts';
import { suggest } from '../../harness/input/suggest.ts';
import { fileWith, refusal } from './scratch.ts';

const schema = z.strictObject({
  text: z.string().optional(),
  count: z.int().min(1).optional(),
  data: z.json().optional(),
  mode: z.enum(['replay', 'record']).optional(),
  models: z
    .array(z.union([z.string(), z.strictObject({ id: z.string(), window: z.number().optional() })]))
    .optional(),
  step: z
    .discriminatedUnion('use', [
      z.strictObject({ use: z.literal('window'), maxUserTurns: z.int() }),
      z.strictObject({ use: z.literal('summary'), prompt: z.string() }),
    ])
    .optional(),
});
const read = (text, name) => readDocument(fileWith(text, name)).parse(schema);

describe('scalars', () => {
  test.each([
    '007',
    '3.10',
    'No',
    '2024-05-01',
    '1',
    'true',
    'True',
    'null',
    '~',
    '0x1F',
    '1e3',
    '+44',
    '.5',
    '12:30',
    '12345678901234567890',
  ])('%s is the text that was typed, wherever text is wanted', (typed) => {
    const file = `text: ${typed}\nmodels:\n  - ${typed}\n  - id: ${typed}\nstep:\n  use: summary\n  prompt: ${typed}`;
    expect(read(file)).toEqual({
      text: typed,
      models: [typed, { id: typed }],
      step: { use: 'summary', prompt: typed },
    });
  });

  test('they stay typed elsewhere, even through an alias', () => {
    expect(read('data: &all [3.10, true, null]\nmodels: *all\ncount: &n 007\ntext: *n')).toEqual({
      data: [3.1, true, null],
      models: ['3.10', 'true', 'null'],
      count: 7,
      text: '007',
    });
  });

  test('a merge carries the spelling, and an override replaces it', () => {
    const { models } = read('models:\n  - &a { id: 1.50 }\n  - { <<: *a }\n  - { <<: *a, id: 2 }');
    expect(models).toEqual([{ id: '1.50' }, { id: '1.50' }, { id: '2' }]);
  });

  test('a key and an id too long for a number keep their digits', () => {
    expect(read('data: { 007: 12345678901234567890 }').data).toEqual({ '007': '12345678901234567890' });
  });

  test('JSON keeps 3.10, and its null is never taken for a word', async () => {
    expect(read('{\n\t"text": 3.10,\n\t"data": 3.10\n}', 'a.json')).toEqual({ text: '3.10', data: 3.1 });
    expect(await refusal(() => read('{"text": null}', 'a.json'))).toBe(
      'a.json:1: text: has no value. Give it text, or remove it.',
    );
  });

  test('an object from code is converted in a copy', () => {
    const value = { suite: { models: [{ id: 7 }] } };
    expect(documentOf(value, 'options').parse(schema, ['suite'])).toEqual({ models: [{ id: '7' }] });
    expect(value.suite.models[0].id).toBe(7);
  });
});

describe('forms that people type', () => {
  test('pasted JSON may close under its key, and brackets in a block of text stay put', () => {
    expect(read('data: {\n  "a": [\n    1\n  ]\n}\ntext: |\n  {\n    x\n  }\n')).toEqual({
      data: { a: [1] },
      text: '{\n  x\n}\n',
    });
  });

  test('stray document marks and comments are ignored', () => {
    expect(read('---\n# note\n---\ntext: a b # note\ncount: 2 #note\n---\n')).toEqual({
      text: 'a b',
      count: 2,
    });
  });

  test('any JSON reads as JSON.parse reads it', async () => {
    const value = fc
      .jsonValue({ stringUnit: 'binary', maxDepth: 4 })
      .filter((json) => !/\d{16}/.test(JSON.stringify(json)));
    await fc.assert(
      fc.property(value, fc.constantFrom('', '  ', '\t'), (json, indent) => {
        const text = JSON.stringify({ json }, null, indent);
        expect(parseYaml(text, 'a.json')).toEqual(JSON.parse(text));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('errors', () => {
  test.each([
    ['count: 1\ntxet: a', 'a.yaml:2: txet: unknown key. Did you mean "text"?'],
    ['zzz: a', 'a.yaml:1: zzz: unknown key. Use one of: text, count, data, mode, models, step.'],
    ['mode: recrod', 'a.yaml:1: mode: "recrod" is not a choice here. Did you mean "record"?'],
    ['count: 0', 'a.yaml:1: count: 0 is out of range. Use at least 1.'],
    ['count: 2,000', 'count: expected a number, but found "2,000". Write it in plain digits'],
    [
      'models:\n  - a\n  - id: 7\n    windw: 1',
      'a.yaml:4: models[1].windw: unknown key. Did you mean "window"?',
    ],
    ['models:\n  - a\n  - window: 1', 'a.yaml:3: models[1].id: missing. Add it, as text.'],
    ['models:\n  - idd: a', 'a.yaml:2: models[0].idd: unknown key. Did you mean "id"?'],
    ['models: a', 'expected a list, but found "a". Put it in [ ]'],
    ['step:\n  use: windows', 'a.yaml:2: step.use: "windows" is not a choice here. Did you mean "window"?'],
    [
      'step:\n  use: window\n  max_user_turns: 3',
      'a.yaml:3: step.max_user_turns: unknown key. Did you mean "maxUserTurns"?',
    ],
    ['text: a\ntext: b', 'a.yaml:2: the key "text" appears twice.'],
    ['step:\n\tuse: window', 'a.yaml:2: the line is indented with a tab.'],
    ['text: a\n---\ntext: b', 'a.yaml:3: a second YAML document starts here.'],
    ['text: Note: this', 'a.yaml:1: an unquoted text cannot hold ": ". Put the whole text in quotes.'],
    ['count: 1\ntext: Where is order #4471?', 'a.yaml:2: YAML reads " #" as the start of a comment'],
    [
      'text: a\n<<<<<<< HEAD\ncount: 1\n=======\ncount: 2\n>>>>>>> main',
      'a.yaml:2: the file holds a merge conflict.',
    ],
    ['data: &a [*a]', 'a.yaml:1: this alias stands inside the value that it names.'],
    [`data: ${'['.repeat(5000)}`, 'past the limit of 100 levels'],
    ['```yaml\ntext: a\n```', 'a.yaml:1: this is a Markdown code fence.'],
    ['text:\u00a0a\ncount: 1', 'a.yaml:1: the line has a no-break or wide space'],
    ['text:a\ncount: 1', 'a.yaml:1: a key needs a space after its colon.'],
    ['// note\n{\n  "text": "a"\n}', 'a.yaml:1: JSON and YAML have no such comments.'],
    ['step: { usee: window }', 'step.use: missing, and "usee" is no key here. Did you mean "use"?'],
    ['{"text": "a",\n"text": "a"}', 'a.yaml:2: the key "text" appears twice.'],
    [`{"data": ${'['.repeat(200)}${']'.repeat(200)}}`, 'past the limit of 100 levels'],
    ['{"text": "a",\n"count": 0}', 'a.yaml:2: count: 0 is out of range.'],
    ['# nothing\n', 'a.yaml:1: the file is empty.'],
  ])('%#: names the line and the fix', async (text, message) => {
    expect(await refusal(() => read(text))).toContain(message);
  });

  test('an alias bomb is refused, and heavy honest use is not', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `  - &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
    expect(await refusal(() => read(`data:\n  - &a0 x\n${levels.join('\n')}`))).toContain(
      'aliases expand past the limit',
    );
    expect(read(`text: &t hello\nmodels: [${Array(20_000).fill('*t')}]`).models).toHaveLength(20_000);
  });

  test('error() finds the line in JSON with CRLF, and names an object by its label', () => {
    const file = fileWith('{\r\n"a": [\r\n1,\r\n{ "b": 2 }\r\n]\r\n}', 'a.json');
    expect(readDocument(file).error(['a', 1, 'b'], 'bad.').message).toMatch(/a\.json:4: a\[1\]\.b: bad\.$/);
    expect(documentOf({}, 'options').error(['a'], 'bad.').message).toBe('options: a: bad.');
  });

  test('scrambled YAML gives a value or an InputError with a line', async () => {
    const piece = fc.constantFrom(
      'text',
      'models',
      'id',
      ': ',
      '- ',
      '\n',
      '  ',
      '[',
      ']',
      '{',
      '}',
      ',',
      '"',
      '&a ',
      '*a',
      '<<',
      '007',
      '|',
      '? ',
      '---\n',
    );
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 16 }), (pieces) => {
        try {
          read(pieces.join(''));
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toMatch(/a\.yaml:\d+: \S/);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

test.each([
  ['usr', 'user'],
  ['expected', 'expect'],
  ['Assistant', 'assistant'],
  ['banana', undefined],
])('suggest(%s) is %s', (word, meant) => {
  expect(suggest(word, ['user', 'assistant', 'expect', 'id'])).toBe(meant);
});
