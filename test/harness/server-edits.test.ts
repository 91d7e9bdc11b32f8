import { describe, expect, it } from 'vitest';
import { playSuite, record, serve } from '../support/play.ts';

const search = (result) => ({
  tool: 'search',
  input: { q: 'news' },
  result: `${result} ${'and more text '.repeat(20)}`,
});
const searches = { user: 'Search', calls: ['Bill 4417', 'second', 'third'].map(search), assistant: 'Done.' };
const scenarios = [{ name: 's', turns: [searches, { user: 'Which bill?', expect: '4417' }] }];
const edit = {
  type: 'clear_tool_uses_20250919',
  trigger: { type: 'tool_uses', value: 2 },
  keep: { type: 'tool_uses', value: 1 },
};
const server = { use: 'anthropic-edits', edits: [edit] };
const local = { use: 'clear-tool-results', trigger: { toolUses: 2 }, keep: { toolUses: 1 } };

describe('tool-result clearing', () => {
  it('gives the same sizes and loss on the server and locally', async () => {
    const [remote, here] = await playSuite({ scenarios, strategies: [server, local] });
    expect(remote.calls.map(({ clearedToolUses }) => clearedToolUses)).toEqual([0, 0, 0, 2, 2]);
    expect(remote.calls.map(({ inputTokens }) => inputTokens)).toEqual(
      here.calls.map(({ inputTokens }) => inputTokens),
    );
    const cleared = ({ calls }) =>
      calls.slice(3).map((call) => [call.clearedToolUses, call.clearedInputTokens]);
    expect(cleared(here)).toEqual(cleared(remote));
    for (const { probes } of [remote, here])
      expect(probes).toMatchObject([{ evidence: 'lost', lostAtTurn: 1 }]);
  });

  it.each([
    [[{ type: edit.type, cleared_tool_uses: 2, cleared_input_tokens: 120 }], 'lost', 120],
    [[], 'verbatim', 0],
  ])(
    'follows what the server reports, although the client resends everything',
    async (applied_edits, evidence, tokens) => {
      const { model, requests } = await serve(() => ({
        text: 'Hm',
        extra: { context_management: { applied_edits } },
      }));
      const [{ probes, calls }] = await record({
        scenarios,
        strategies: [server],
        models: [model('anthropic')],
      });
      expect(JSON.stringify(requests[0].body)).toContain('4417');
      expect([probes[0].evidence, calls.at(-1).clearedInputTokens ?? 0]).toEqual([evidence, tokens]);
    },
  );

  it("is not applicable on another provider's model", async () => {
    const [{ outcome }] = await playSuite({ scenarios, strategies: [server], models: ['gemini-3.8-flash'] });
    expect(outcome.kind).toBe('not-applicable');
  });
});

describe('server-side compaction', () => {
  const turns = [{ user: 'The bill is 4417' }, { user: 'Go on' }, { user: 'Which bill?', expect: '4417' }];
  const compact = {
    use: 'anthropic-edits',
    edits: [{ type: 'compact_20260112', trigger: { type: 'input_tokens', value: 50_000 } }],
  };

  it.each([
    ['Bill 4417 was named.', 'carried'],
    ['A bill was named.', 'lost'],
  ])('counts its tokens as overhead, and judges the evidence on %j', async (content, evidence) => {
    const iterations = [
      { type: 'compaction', input_tokens: 55_000, output_tokens: 125 },
      { type: 'message', input_tokens: 220, output_tokens: 8 },
    ];
    const compacted = {
      text: 'OK',
      blocks: [{ type: 'compaction', content }],
      usage: { input: 220, output: 8 },
      extra: { usage: { iterations } },
    };
    const { model } = await serve(({ index }) => (index === 1 ? compacted : 'OK'));
    const [{ calls, probes, fired, findings }] = await record({
      scenarios: [{ name: 's', turns }],
      strategies: [compact],
      models: [model('anthropic')],
    });
    expect(calls.slice(1, 3)).toMatchObject([
      { purpose: 'strategy', inputTokens: 55_000, outputTokens: 125 },
      { purpose: 'reply', inputTokens: 220 },
    ]);
    expect([probes[0].evidence, fired, findings]).toEqual([evidence, true, []]);
  });

  it('makes the evidence unknown when it is encrypted', async () => {
    const blocks = [{ type: 'compaction', id: 'cmp_1', encrypted_content: 'opaque' }];
    const { model } = await serve(({ index }) => ({ text: 'OK', blocks: index === 1 ? blocks : [] }));
    const strategies = [{ use: 'openai-compaction', compactThreshold: 1000 }];
    const [{ probes, findings }] = await record({
      scenarios: [{ name: 's', turns }],
      strategies,
      models: [model('openai')],
    });
    expect([probes[0].evidence, findings]).toEqual(['unknown', []]);
  });

  it('is not estimated for turns that were not sent', async () => {
    const long = [{ user: `Bill 4417 ${'word '.repeat(1200)}`, assistant: 'OK' }, turns[2]];
    const [{ unmeasured, probes }] = await playSuite({
      scenarios: [{ name: 's', turns: long }],
      strategies: [{ use: 'openai-compaction', compactThreshold: 1000 }],
    });
    expect([unmeasured, probes[0].evidence]).toEqual([
      expect.stringMatching(/cannot be estimated/),
      'unknown',
    ]);
  });
});
