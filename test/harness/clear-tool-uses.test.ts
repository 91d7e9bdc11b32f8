import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { clearToolUses } from '../../harness/edits/clear-tool-uses.ts';
import { createCounter } from '../../harness/tokens/counter.ts';

const countTokens = createCounter();
const env = () => ({ countTokens, toolTokens: 0, cache: new Map() });

/** A user message, or a round of calls to these tools. */
function messagesOf(tools, step) {
  if (tools.length === 0) return [{ id: `${step}`, role: 'user', content: 'Go on' }];
  const toolCalls = tools.map((name, at) => ({ id: `call${at}`, name, input: { step } }));
  const results = toolCalls.map(({ id }) => ({
    id: `${step}.${id}`,
    role: 'tool',
    toolCallId: id,
    content: 'word '.repeat(20),
  }));
  return [{ id: `${step}`, role: 'assistant', content: '', toolCalls }, ...results];
}

it('clears the same from its memo as from scratch, on raw histories, its own output and forks', async () => {
  const edit = fc.record({
    trigger: fc.oneof(
      fc.nat(6).map((value) => ({ type: 'tool_uses', value })),
      fc.nat(300).map((value) => ({ type: 'input_tokens', value })),
    ),
    keep: fc.nat(4).map((value) => ({ type: 'tool_uses', value })),
    clear_at_least: fc.option(fc.nat(80).map((value) => ({ type: 'input_tokens', value }))),
    exclude_tools: fc.subarray(['a']),
    clear_tool_inputs: fc.constantFrom(true, false, ['b']),
  });
  const step = fc.record({
    tools: fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 3 }),
    fork: fc.boolean(),
  });
  await fc.assert(
    fc.property(edit, fc.array(step, { maxLength: 16, size: 'max' }), (settings, steps) => {
      const [server, local] = [env(), env()];
      let [history, kept] = [[], []];
      for (const [at, { tools, fork }] of steps.entries()) {
        const fresh = messagesOf(tools, at);
        const raw = [...history, ...fresh];
        const expected = clearToolUses(raw, settings, env());
        expect(clearToolUses(raw, settings, server)).toEqual(expected);
        const own = clearToolUses([...kept, ...fresh], settings, local);
        expect(own).toEqual(expected);
        if (!fork) [history, kept] = [raw, own.messages];
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
