import { expect, test } from 'vitest';
import { documentOf, readDocument } from '../../harness/input/document.ts';
import { parseScenario } from '../../scenarios/compile.ts';
import { MAX_TURNS } from '../../scenarios/schema.ts';
import { fileWith, refusal } from '../input/scratch.ts';

/** The first turn is on line 3. */
const compile = (turns) => parseScenario(readDocument(fileWith(`name: a\nturns:${turns}`)));

test('scripted rounds become messages in order, with each result paired to its call', () => {
  const [turn] = compile(`
  - user: Where is it?
    calls:
      - { tool: track, input: { order: 7731 }, result: Leeds }
      - [{ tool: a, result: '' }, { tool: b, result: down, isError: true }]
    assistant: Delayed.
    show: false`).turns;
  expect(turn).toMatchObject({ number: 1, live: false, aside: false, show: false, probes: [] });
  expect(turn.messages).toStrictEqual([
    { id: 't1.1', role: 'user', content: 'Where is it?' },
    {
      id: 't1.2',
      role: 'assistant',
      content: '',
      toolCalls: [{ id: 'c00001001', name: 'track', input: { order: 7731 } }],
    },
    { id: 't1.3', role: 'tool', content: 'Leeds', toolCallId: 'c00001001', toolName: 'track' },
    {
      id: 't1.4',
      role: 'assistant',
      content: '',
      toolCalls: [
        { id: 'c00001002', name: 'a', input: {} },
        { id: 'c00001003', name: 'b', input: {} },
      ],
    },
    { id: 't1.5', role: 'tool', content: '', toolCallId: 'c00001002', toolName: 'a' },
    { id: 't1.6', role: 'tool', content: 'down', toolCallId: 'c00001003', toolName: 'b', isError: true },
    { id: 't1.7', role: 'assistant', content: 'Delayed.' },
  ]);
});

test('a plain expectation is the text as typed, and ids may look like numbers', () => {
  const { turns } = compile(
    '\n  - { user: No, id: 1 }\n  - { user: 3.10, expect: 007, evidence: [1], aside: true }',
  );
  expect(turns[0].messages[0].content).toBe('No');
  expect(turns[1]).toMatchObject({ live: true, aside: true });
  expect(turns[1].probes).toStrictEqual([
    { question: '3.10', expected: '007', expect: { all: ['007'] }, evidence: [{ turn: 1 }] },
  ]);
});

test('several probes share a reply, and evidence is left out, empty or named', () => {
  const { turns } = compile(`
  - user: Fix it.
    calls: [{ tool: edit, input: { path: tax.ts }, result: Saved as rev9, id: edit }]
  - user: What happened?
    category: state
    probes:
      - { expect: rev9, evidence: edit }
      - { expect: tax.ts, evidence: [edit], category: files }
      - { expect: { all: [a, [2000, '2,000']], none: b, noCall: rm } }
      - { expect: { abstain: true }, evidence: [] }`);
  expect(turns[1].probes.map(({ expected, evidence, category }) => [expected, evidence, category])).toEqual([
    ['rev9', [{ message: 't1.3' }], 'state'],
    ['tax.ts', [{ message: 't1.2' }], 'files'],
    ['a, 2000 / 2,000; not b; no call to rm', undefined, 'state'],
    ['says it does not know', [], 'state'],
  ]);
  expect(turns[1].probes[2].expect).toStrictEqual({
    all: ['a', ['2000', '2,000']],
    none: ['b'],
    noCall: ['rm'],
  });
});

test('tool results are text, data as typed, or matched on arguments', () => {
  const { tools } = compile(`
  - user: a
tools:
  - name: find
    results:
      - 007
      - { price: 3.10, zip: 01234, open: true }
      - { when: Tuesday, what: dentist }
      - { when: { id: 5 }, result: 3.10 }`);
  expect(tools[0].results).toEqual([
    { result: '007' },
    { result: '{"price":3.10,"zip":"01234","open":true}' },
    { result: '{"when":"Tuesday","what":"dentist"}' },
    { when: { id: 5 }, result: '3.10' },
  ]);
});

test.each([
  ['\n  - user: a\n    expect: b\n    assistant: c', 'a.yaml:5: turns[0].assistant: a probe scores'],
  [
    '\n  - { user: a, id: colour }\n  - { user: b, expect: c, evidence: [color] }',
    'a.yaml:4: turns[1].evidence[0]: no turn or call has the id "color". Did you mean "colour"?',
  ],
  [
    '\n  - { user: b, expect: c, evidence: [x] }\n  - { user: a, id: x }',
    'a.yaml:3: turns[0].evidence[0]: "x" is in turn 2, which is not before',
  ],
  ['\n  - { user: b, id: x, expect: c, evidence: [x] }', 'not before this probe'],
  ['\n  - { user: a, id: x, aside: true }\n  - { user: b, expect: c, evidence: [x] }', '"x" is in an aside'],
  [
    '\n  - { user: a, id: x }\n  - { user: b, calls: [{ tool: t, result: r, id: x }] }',
    'a.yaml:4: turns[1].calls[0].id: the id "x" is already used in turn 1.',
  ],
  ['\n  - user: a\n    expect:', 'a.yaml:4: turns[0].expect: is empty.'],
  ['\n  - { user: a, expect: {} }', 'checks nothing'],
  ['\n  - { user: a, expect: { noCall: false } }', 'checks nothing'],
  ['\n  - { user: a, expect: { all: [] } }', 'turns[0].expect.all: is empty.'],
  ['\n  - { user: a, expect: { none: [" "] } }', 'turns[0].expect.none[0]: is empty.'],
  ['\n  - { user: a, expect: [b, c] }', 'Write { all: [...] } or { any: [...] }.'],
  ['\n  - { user: a, expect: { regex: "(" } }', 'turns[0].expect.regex: Invalid regular expression'],
  ['\n  - { user: a, expect: { nocall: true } }', 'Did you mean "noCall"?'],
  ['\n  - { user: a, expect: { noCall: [delte] } }\ntools: [{ name: delete }]', 'Did you mean "delete"?'],
  ['\n  - { user: a, expect: b, probes: [{ expect: c }] }', 'also has "probes"'],
  ['\n  - { user: a, evidence: [] }', 'no "expect" beside it'],
  ['\n  - user: "  "', 'a.yaml:3: turns[0].user: is empty.'],
  ['\n  - { user: Hello, how are you }', 'put text that holds a comma in quotes'],
  ['\n  - { user: a, calls: [{ tool: web search, result: r }] }', 'providers refuse this tool name'],
  ['\n  - user: a\ntools: [{ name: t }, { name: t }]', 'two tools are named "t"'],
  ['\n  - user: a\ntools: [{ name: t, results: [{ when: { q: 1 }, reslt: r }] }]', 'Did you mean "result"?'],
  [' []', 'a.yaml:2: turns: is empty.'],
])('%j is refused', async (turns, message) => {
  expect(await refusal(() => compile(turns))).toContain(message);
});

test('the limit on turns is stated', async () => {
  const turns = Array(MAX_TURNS + 1).fill({ user: 'a' });
  expect(await refusal(() => parseScenario(documentOf({ name: 'a', turns }, 'long')))).toBe(
    'long: turns: has 50001 items. Use at most 50000.',
  );
});
