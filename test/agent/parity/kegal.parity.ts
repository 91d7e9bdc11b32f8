import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lookup, playAlone, pythonAgent } from './support.ts';

const SYSTEM = 'Answer briefly.';
const STEPS = 8;
const scenario = {
  name: 'task',
  system: SYSTEM,
  maxSteps: STEPS,
  tools: [lookup(STEPS)],
  turns: [{ user: 'Do the task.' }],
};

/** A model that reports the given input sizes for a loop's steps, and notes after which ones it summarised. */
function modelFor(sizes: number[], step: (done: boolean) => object) {
  const compactedAfter: number[] = [];
  let steps = 0;
  const respond = ({ messages: [{ content }] }) => {
    if (content.includes(SYSTEM)) return { ...step(steps === STEPS - 1), usage: { input: sizes[steps++] } };
    if (content.includes('one step of a task')) return `Finding ${steps}`;
    compactedAfter.push(steps);
    return `The task stands at step ${steps}.`;
  };
  return { respond, compactedAfter };
}

const random = fc.record({
  contextWindow: fc.integer({ min: 2000, max: 200_000 }),
  threshold: fc.constantFrom(0.5, 0.65, 0.75, 0.8, 0.9),
  // Sizes lie on both sides of the boundary, and never above it twice running, when compact would give up.
  offsets: fc.array(fc.constantFrom(-300, -1, 0, 1), { minLength: STEPS, maxLength: STEPS }),
});

test.each([
  { contextWindow: 32_768, threshold: 0.8, offsets: [-300, -1, 0, -1, 1, -300, 0, 0] },
  ...(await fc.sample(fc.noBias(random), { seed: 1, numRuns: 5 })),
])(
  'compact fires when KeGAL does, at $threshold of $contextWindow',
  async ({ contextWindow, threshold, offsets }) => {
    const boundary = Math.ceil(contextWindow * threshold);
    const sizes = offsets.map((offset, at) => boundary + (at % 2 === 0 ? offset : Math.min(offset, -1)));
    const ours = modelFor(sizes, (done) =>
      done ? { text: 'Done.' } : { toolCalls: [{ name: 'lookup', input: { step: 'next' } }] },
    );
    const theirs = modelFor(sizes, (done) => ({
      text: JSON.stringify({
        next_agent: 'researcher',
        agent_input: `Step ${theirs.compactedAfter.length}`,
        done,
        final_answer: done ? 'Done.' : '',
      }),
    }));
    const agent = pythonAgent('kegal_agent.py', {
      react: { max_iterations: STEPS, compact: true, compact_threshold: threshold },
    });
    await playAlone(scenario, { use: 'compact', threshold }, ours.respond, 'openai-chat', { contextWindow });
    const { conversation } = await playAlone(scenario, agent, theirs.respond, 'openai-chat', {
      contextWindow,
    });

    const due = sizes.slice(0, -1).flatMap((size, at) => (size >= boundary ? [at + 1] : []));
    expect(theirs.compactedAfter).toEqual(due);
    // After the first step there is only the question and a fresh result, both of which compact keeps.
    expect(ours.compactedAfter).toEqual(due.filter((step) => step > 1));
    // The harness finds the same in KeGAL's requests: the controller's steps are main, and those after a compaction fired.
    const main = conversation.calls.filter(({ purpose }) => purpose === 'reply');
    expect(main.map(({ inputTokens }) => inputTokens)).toEqual(sizes);
    expect(main.flatMap(({ firedAtTokens }, at) => (firedAtTokens ? [at] : []))).toEqual(due);
  },
);
