import { describe, expect, test } from 'vitest';
import { numberedSummaries, playAll, playOne, script } from './conversations.ts';
import { strategyOf } from './entries.ts';

const SEARCHES = ['U1 c1*50 c2*50 c3*50 A1'];
const TWO_ONE = { use: 'clear-tool-results', trigger: { toolUses: 2 }, keep: { toolUses: 1 } };
const CLEAR_EDIT = {
  type: 'clear_tool_uses_20250919',
  trigger: { type: 'tool_uses', value: 2 },
  keep: { type: 'tool_uses', value: 1 },
};
const CLAUDE = { provider: 'anthropic' };

describe('clear-tool-results', () => {
  test.each([
    [{}, 'P U1 c1 - c2 - c3 r3'],
    [{ clearToolInputs: true }, 'P U1 () - () - c3 r3'],
    [{ excludeTools: ['search'] }, 'P U1 c1 r1 c2 r2 c3 r3'],
    [{ trigger: { toolUses: 3 } }, 'P U1 c1 r1 c2 r2 c3 r3'],
    [{ trigger: { inputTokens: 180 } }, 'P U1 c1 - c2 - c3 r3'],
    [{ clearAtLeast: 50 }, 'P U1 c1 - c2 - c3 r3'],
    [{ clearAtLeast: 500 }, 'P U1 c1 r1 c2 r2 c3 r3'],
    [{ clearAtLeast: { inputTokens: 500 } }, 'P U1 c1 r1 c2 r2 c3 r3'],
  ])('%j', async (options, expected) => {
    const { sent } = await playOne({ ...TWO_ONE, ...options }, SEARCHES);
    expect(sent.slice(-2)).toEqual(['P U1 c1 r1 c2 r2', expected]);
  });

  test('counts results, not rounds, as the server does', async () => {
    expect((await playOne(TWO_ONE, ['U1 c1+c2+c3 A1'])).sent.at(-1)).toBe('P U1 c1+c2+c3 - - r3');
  });

  test('agrees with the server-side form', async () => {
    const entries = [TWO_ONE, { use: 'anthropic-edits', edits: [CLEAR_EDIT] }];
    const [local, server] = await playAll(entries, script([...SEARCHES, 'U2 c4 A2']), { model: CLAUDE });
    expect(server.sent).toEqual(local.sent);
    expect(local.sent.at(-1)).toBe('P U1 c1 - c2 - c3 - A1 U2 c4 r4');
  });
});

describe('anthropic-edits', () => {
  test('sends the whole history with the edits as written, thinking first', async () => {
    const clear = {
      ...CLEAR_EDIT,
      clear_at_least: null,
      exclude_tools: ['memory'],
      clear_tool_inputs: ['search'],
    };
    const compact = { type: 'compact_20260112', instructions: 'Be brief.', pause_after_compaction: false };
    const thinking = { type: 'clear_thinking_20251015', keep: { type: 'thinking_turns', value: 2 } };
    const entry = { use: 'anthropic-edits', edits: [clear, compact, thinking] };
    const { server } = await playOne(entry, ['U1 c1 c2 c3'], { model: CLAUDE, respond: () => 'A1' });
    const { body, messages } = server.requests.at(-1);
    expect(body.context_management).toEqual({ edits: [thinking, clear, compact] });
    expect(messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual([
      'r1',
      'r2',
      'r3',
    ]);
  });

  test('does not apply to another provider', async () => {
    expect((await playOne({ use: 'anthropic-edits', edits: [CLEAR_EDIT] }, SEARCHES)).outcome.kind).toBe(
      'not-applicable',
    );
  });
});

test('openai-compaction sends the newest compaction item and what follows it', async () => {
  const item = { type: 'compaction', id: 'cmp_1', encrypted_content: 'sealed' };
  const respond = ({ messages }) => (messages.at(-1).content === 'U2' ? { text: 'A2', blocks: [item] } : 'A');
  const entry = { use: 'openai-compaction', compactThreshold: 1000 };
  const { server } = await playOne(entry, ['U1', 'U2', 'U3'], { model: { provider: 'openai' }, respond });
  const { body } = server.requests.at(-1);
  expect(body).toMatchObject({
    instructions: 'P',
    context_management: [{ type: 'compaction', compact_threshold: 1000 }],
    input: [item, { role: 'assistant' }, { role: 'user', content: 'U3' }],
  });
});

describe('chain', () => {
  const chat = Array.from({ length: 4 }, (_, at) => `U${at + 1} A${at + 1}`);

  test('a later step works on what an earlier one returned', async () => {
    const cap = { use: 'token-window', maxTokens: 125 };
    const [alone, chained] = await playAll(
      [cap, { use: 'chain', steps: [{ ...TWO_ONE, trigger: { toolUses: 1 } }, cap] }],
      script(SEARCHES),
    );
    expect([alone.sent.at(-1), chained.sent.at(-1)]).toEqual(['P U1 c3 r3', 'P U1 c1 - c2 - c3 r3']);
  });

  test.each([
    [{ use: 'window', maxUserTurns: 1 }, 'P S1 U4'],
    [{ use: 'last-messages', maxMessages: 2 }, 'P S1 A3 U4'],
    [{ use: 'token-window', maxTokens: 12 }, 'P U4'],
  ])('%j after a summary', async (step, expected) => {
    // The step is held back until the summary exists.
    const { run } = await strategyOf(step);
    const afterwards = (messages, env) =>
      messages.some(({ meta }) => meta?.summary) ? run(messages, env) : messages;
    const steps = [{ use: 'summary', maxMessages: 6, keepRecent: 4 }, afterwards];
    expect((await playOne({ use: 'chain', steps }, chat, { respond: numberedSummaries() })).sent.at(-1)).toBe(
      expected,
    );
  });

  test('server-side settings are merged', async () => {
    const thinking = { type: 'clear_thinking_20251015', keep: 'all' };
    const steps = [
      { use: 'anthropic-edits', edits: [CLEAR_EDIT] },
      { use: 'window', maxUserTurns: 1 },
      { use: 'anthropic-edits', edits: [thinking] },
    ];
    const { server } = await playOne({ use: 'chain', steps }, ['U1 A1', 'U2'], {
      model: CLAUDE,
      respond: () => 'A',
    });
    expect(server.requests.at(-1).body).toMatchObject({
      context_management: { edits: [thinking, CLEAR_EDIT] },
      messages: [{ content: 'U2' }],
    });
  });

  test('plain copies from a step still count as the messages they copy', async () => {
    const copy = (messages) => messages.map(({ role, content }) => ({ role, content }));
    const { entries } = await playOne({ use: 'chain', steps: [copy, 'window'] }, chat);
    expect(entries.filter(({ origin }) => origin === 'strategy')).toEqual([]);
  });

  test('each step has its own options and cache', async () => {
    const use = (messages, { options, cache }) => {
      cache.set('calls', (cache.get('calls') ?? 0) + 1);
      return [{ role: 'system', content: `${options.tag}${cache.get('calls')}` }, ...messages];
    };
    const { sent } = await playOne(
      {
        use: 'chain',
        steps: [
          { use, tag: 'x' },
          { use, tag: 'y' },
        ],
      },
      chat.slice(0, 2),
    );
    expect(sent.at(-1)).toBe('y2 x2 y1 x1 P U1 A1 U2');
  });
});
