import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { InputError } from '../../harness/errors/errors.ts';
import { control, listStrategies, strategyEntrySchema } from '../../strategies/resolve.ts';
import { resolveYaml, strategyOf } from './entries.ts';

async function errorOf(lines, files) {
  const error = await resolveYaml(lines, files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message.replace(/^.*?suite\.yaml:/, '');
}

describe('an entry', () => {
  test('may be a bare name, which takes the defaults', async () => {
    expect(await resolveYaml(['- window'])).toMatchObject([
      {
        kind: 'function',
        name: 'window',
        use: 'window',
        options: { maxUserTurns: 10, removeToolMessages: false },
      },
    ]);
  });

  test('keeps its name as typed', async () => {
    expect(await resolveYaml(['- { use: window, name: 007 }'])).toMatchObject([{ name: '007' }]);
  });

  test('`full` is the control', async () => {
    expect(await strategyOf('full')).toEqual(control);
  });

  test.each([
    [{ use: 'token-window', maxTokens: 900 }, { maxTokens: 900 }],
    [{ use: 'compact' }, { needsWindow: true }],
    [{ use: 'compact', contextWindow: 4000 }, { needsWindow: false }],
    [{ use: 'openai-compaction', compactThreshold: 1000 }, { provider: 'openai' }],
    [{ use: 'langchain-summary', trigger: [{ fraction: 0.5 }] }, { needsWindow: true }],
    [
      {
        use: 'chain',
        steps: [
          { use: 'token-window', maxTokens: 900 },
          { use: 'retrieve', maxTokens: 500 },
          'compact',
          { use: 'anthropic-edits', edits: [{ type: 'compact_20260112' }] },
        ],
      },
      { maxTokens: 500, needsWindow: true, provider: 'anthropic' },
    ],
  ])('%j tells the loop %j', async (entry, traits) => {
    expect(await strategyOf(entry)).toMatchObject(traits);
  });

  test('an agent runs in the folder of its suite', async () => {
    const entry = { use: 'agent', command: ['python', 'bot.py'], mask: ['run_\\d+'], timeout: '2m' };
    expect(await strategyOf(entry, '/srv/suite')).toMatchObject({
      kind: 'agent',
      command: ['python', 'bot.py'],
      cwd: '/srv/suite',
      mask: ['run_\\d+'],
      timeoutSeconds: 120,
    });
  });

  test('the options that are logged are plain JSON with no address or header', async () => {
    const model = { id: 'small', baseUrl: 'http://127.0.0.1:9/v1?key=SECRET', headers: { key: 'SECRET' } };
    const { options } = await strategyOf({
      use: 'chain',
      steps: [
        { use: 'summary', model },
        { use: (messages) => messages, model, score: () => 1, seen: new Map() },
      ],
    });
    expect(options.steps[0].model).toEqual({ id: 'small' });
    expect(options.steps[1]).toEqual({ use: 'function', model: { id: 'small' } });
  });

  test.each([
    [['- widnow'], /^1: .*Did you mean "window"\?/],
    [['- use: mine.py'], /^1: .*must end in \.ts, \.js or \.mjs/],
    [['- name: x'], /^1: .*use must name a strategy/],
    [['- token-window'], /^1: .*maxTokens: missing/],
    [['- use: window', '  maxUserTurn: 3'], /^2: .*Did you mean "maxUserTurns"\?/],
    [['- use: window', '  maxUserTurns: 0'], /^2: .*at least 1/],
    [['- use: token-window', '  maxTokens: 10', '  trimTo: 11'], /^3: .*above maxTokens/],
    [['- use: compact', '  threshold: 80'], /^2: .*at most 1/],
    [['- use: compact', '  promptFile: none.md'], /^2: .*none\.md: no such file/],
    [['- use: compact', '  prompt: Be brief.', '  promptFile: a.md'], /^3: .*Keep one/],
    [['- use: compact', '  prompt: {}'], /^2: .*prompt is empty/],
    [['- use: clear-tool-results', '  trigger: 2'], /^2: .*\{ toolUses: N \}/],
    [['- use: anthropic-edits', '  edits:', '    - type: clear_tool_uses'], /^3: .*clear_tool_uses_20250919/],
    [
      ['- use: anthropic-edits', '  edits:', '    - type: compact_20260112', '      keep: all'],
      /^4: .*unknown key/,
    ],
    [['- use: agent', '  command: python bot.py'], /^2: .*a list/],
    [['- use: agent', '  command: [bot]', '  mask: ["("]'], /^3: .*Fix the pattern/],
    [['- use: chain', '  steps:', '    - window', '    - use: summary', '      keepRecent: -1'], /^5: /],
    [['- use: chain', '  steps:', '    - { use: agent, command: [bot] }'], /^3: .*not a step/],
    [['- use: chain', '  steps:', '    - window', '    - ai-sdk-prune'], /^4: .*Put it first/],
    [
      [
        '- use: chain',
        '  steps:',
        '    - { use: openai-compaction, compactThreshold: 1000 }',
        '    - { use: anthropic-edits, edits: [{ type: compact_20260112 }] }',
      ],
      /^4: .*an earlier step needs openai/,
    ],
    [['- use: langchain-summary', '  keep: { messages: 2, tokens: 9 }'], /^2: .*exactly one/],
  ])('%j is refused at its line', async (lines, message) => {
    expect(await errorOf(lines)).toMatch(message);
  });

  test.each([
    [{}, /mine\.ts is not a file/],
    [{ 'mine.ts': 'export default (messages => {' }, /cannot be loaded: .*mine\.ts:1/],
    [{ 'mine.ts': 'export const run = (messages) => messages;' }, /no function as its default export/],
    [{ 'mine.ts': "import 'no-such-package-here';" }, /cannot be loaded: .*no-such-package-here/],
  ])('a file that is %j is refused', async (files, message) => {
    expect(await errorOf(['- use: ./mine.ts'], files)).toMatch(message);
  });
});

describe('sweep', () => {
  test('makes every combination, named by its values', async () => {
    const strategies = await resolveYaml([
      '- { use: token-window, sweep: { maxTokens: [1000, 2000], trimTo: [250, 500] } }',
    ]);
    expect(strategies.map(({ name, maxTokens, options }) => [name, maxTokens, options.trimTo])).toEqual([
      ['token-window maxTokens=1000 trimTo=250', 1000, 250],
      ['token-window maxTokens=1000 trimTo=500', 1000, 500],
      ['token-window maxTokens=2000 trimTo=250', 2000, 250],
      ['token-window maxTokens=2000 trimTo=500', 2000, 500],
    ]);
  });

  test('reaches nested options and the steps of a chain', async () => {
    const strategies = await resolveYaml([
      '- use: chain',
      '  name: both',
      '  steps: [{ use: clear-tool-results }, window]',
      '  sweep: { steps.0.keep.toolUses: [1, 5] }',
    ]);
    expect(strategies.map(({ name, options }) => [name, options.steps[0].keep])).toEqual([
      ['both steps.0.keep.toolUses=1', { toolUses: 1 }],
      ['both steps.0.keep.toolUses=5', { toolUses: 5 }],
    ]);
  });

  test('names stay short, distinct and free of addresses', async () => {
    const long = 'Summarise the conversation below with great care and';
    const strategies = await resolveYaml([
      '- use: summary',
      '  sweep:',
      `    prompt: [${long} skill, ${long} speed]`,
      '    model: [{ id: a, baseUrl: "http://127.0.0.1:1" }, { id: a, baseUrl: "http://127.0.0.1:2" }]',
    ]);
    expect(new Set(strategies.map(({ name }) => name)).size).toBe(4);
    expect(strategies[1].name).toBe('summary prompt=Summarise the conversation below with gr…#1 model=a#2');
  });

  const ten = '[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]';
  test.each([
    [['    maxMessages:', '      - 4', '      - many'], /^5: .*sweep\.maxMessages\[1\]: expected a number/],
    [['    keepRecent: [2]', '    maxMesages: [4]'], /^4: .*Did you mean "maxMessages"\?/],
    [['    keepRecent: [2]', '    modle.id: [a]'], /^4: .*Did you mean "model"\?/],
    [['    keepRecent: 2'], /^3: .*a list/],
    [['    keepRecent: []'], /^3: .*empty/],
    [['    keepRecent: [2, 2]'], /^3: .*listed twice/],
    [['    use: [window]'], /^3: .*not an option/],
    [['    keepRecent: [2]', '  maxMessages: -1'], /^4: \[0\]\.maxMessages/],
    [
      [`    keepRecent: ${ten}`, `    maxMessages: ${ten}`, `    tokenBudget: ${ten}`],
      /1000 strategies, over the limit of 200/,
    ],
  ])('%j is refused at its line', async (lines, message) => {
    expect(await errorOf(['- use: summary', '  sweep:', ...lines])).toMatch(message);
  });

  test('a step that is not there is refused', async () => {
    const lines = ['- use: chain', '  steps: [{ use: window }]', '  sweep: { steps.1.maxUserTurns: [1] }'];
    expect(await errorOf(lines)).toMatch(/^3: .*a list of 1/);
  });
});

describe('the schema for editors', () => {
  test('describes every option of every strategy', () => {
    const { anyOf } = z.toJSONSchema(strategyEntrySchema, { io: 'input' });
    const named = anyOf.filter((branch) => branch.properties?.use.const);
    expect(named.map((branch) => branch.properties.use.const)).toEqual(
      listStrategies().map(({ use }) => use),
    );
    const undescribed = named.flatMap((branch) =>
      Object.entries(branch.properties).filter(([, option]) => !option.description),
    );
    expect(undescribed).toEqual([]);
  });

  test.each([
    ['window', true],
    [{ use: 'token-window', sweep: { maxTokens: [1000] } }, true],
    [{ use: 'chain', steps: ['window', { use: './mine.ts', depth: 2 }] }, true],
    [{ use: 'chain', steps: [{ use: 'window', depth: 2 }] }, false],
    ['widnow', false],
  ])('%j: %s', (entry, isValid) => {
    expect(strategyEntrySchema.safeParse(entry).success).toBe(isValid);
  });
});
