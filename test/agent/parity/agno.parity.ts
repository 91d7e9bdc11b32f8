import { expect, test } from 'vitest';
import { lines, lookup, playAlone, pythonAgent } from './support.ts';

const edits = [
  {
    type: 'clear_tool_uses_20250919',
    trigger: { type: 'tool_uses', value: 2 },
    keep: { type: 'tool_uses', value: 1 },
  },
];

const scenario = {
  name: 'searches',
  system: 'Answer from the results.',
  tools: [lookup(3)],
  turns: [{ user: 'Look three things up.' }, { user: 'What came first?', expect: 'result 1' }],
};

function respond({ messages }) {
  const uses = messages.filter(({ role }) => role === 'tool').length;
  if (uses < 3)
    return { toolCalls: [{ id: `toolu_${uses}`, name: 'lookup', input: { step: String(uses) } }] };
  const applied_edits = [{ type: edits[0].type, cleared_tool_uses: 2, cleared_input_tokens: 20 }];
  return { text: 'I have looked.', extra: { context_management: { applied_edits } } };
}

test("anthropic-edits makes Agno's requests, and both are measured alike", async () => {
  const play = (strategy) => playAlone(scenario, strategy, respond, 'anthropic', { maxOutputTokens: 300 });
  const [built, real] = [
    await play({ use: 'anthropic-edits', edits }),
    await play(pythonAgent('agno_agent.py', { edits })),
  ];

  const shape = (request) => ({
    path: request.path,
    beta: request.headers['anthropic-beta'],
    editing: request.body.context_management,
    cap: request.body.max_tokens,
    tools: request.tools.map(({ name, description }) => [name, description]),
    messages: lines(request),
  });
  expect(real.requests).toHaveLength(5);
  expect(shape(real.requests[4])).toMatchObject({
    beta: 'context-management-2025-06-27',
    editing: { edits },
  });
  expect(built.requests.map(shape)).toEqual(real.requests.map(shape));

  const measures = ({ conversation: { calls, probes } }) => [
    calls.map(({ purpose, clearedToolUses }) => [purpose, clearedToolUses]),
    probes.map(({ evidence, lostAtTurn }) => [evidence, lostAtTurn]),
  ];
  expect(measures(real)).toEqual(measures(built));
  expect(real.conversation.probes[0].evidence).toBe('lost');
});
