import * as fc from 'fast-check';
import { script } from './conversations.ts';

const upTo = (max, min = 0) => fc.integer({ min, max });
const padding = fc.constantFrom(0, 0, 5, 60);

const turn = fc.record({
  note: fc.constantFrom(false, false, false, true),
  questions: fc.constantFrom(1, 1, 1, 2),
  rounds: fc.array(upTo(3, 1), { maxLength: 3 }),
  ending: fc.constantFrom('reply', 'reply', 'two replies', 'model', 'aside'),
  padding,
});

function linesOf(turns) {
  let count = 0;
  return turns.map(({ note, questions, rounds, ending, padding }) => {
    const many = (length, letter) => Array.from({ length }, () => `${letter}${++count}`);
    const words = [
      ...many(Number(note), 'N'),
      ...many(questions, 'U'),
      ...rounds.map((calls) => many(calls, 'c').join('+')),
      ...many({ reply: 1, 'two replies': 2 }[ending] ?? 0, 'A'),
    ];
    return (ending === 'aside' ? '?' : '') + words.map((word) => `${word}*${padding}`).join(' ');
  });
}

export const anyLines = fc.array(turn, { minLength: 1, maxLength: 7, size: 'max' }).map(linesOf);
export const anyScenario = fc
  .tuple(anyLines, fc.constantFrom('P', 'P', null))
  .map(([lines, system]) => script(lines, { system }));

const entry = (use, options) => fc.record({ use: fc.constant(use), ...options });

/** Each built-in that works on any provider, down to its most extreme settings. */
export const LOCAL_STEPS = [
  entry('window', { maxUserTurns: upTo(4, 1), removeToolMessages: fc.boolean() }),
  entry('last-messages', { maxMessages: upTo(12, 1) }),
  fc
    .tuple(upTo(400, 1), upTo(200))
    .map(([trimTo, more]) => ({ use: 'token-window', trimTo, maxTokens: trimTo + more })),
  entry('retrieve', { maxTokens: upTo(500, 1) }),
  entry('summary', {
    maxMessages: fc.option(upTo(10)),
    tokenBudget: fc.option(upTo(300)),
    keepRecent: upTo(6),
    maxSummaryTokens: upTo(20, 1),
    removeToolMessages: fc.boolean(),
  }),
  entry('compact', { contextWindow: upTo(400, 1), threshold: fc.constantFrom(0.01, 0.5, 1) }),
  entry('clear-tool-results', {
    trigger: fc.oneof(fc.record({ toolUses: upTo(4) }), fc.record({ inputTokens: upTo(300) })),
    keep: fc.record({ toolUses: upTo(3) }),
    clearAtLeast: upTo(60),
    clearToolInputs: fc.boolean(),
  }),
  entry('mask-tool-results', { keepTokens: upTo(150), minTokens: upTo(100) }),
  entry('shrink-tool-results', { maxResultTokens: upTo(200, 70) }),
  entry('working-set', { historyTokens: upTo(600, 1) }),
];

export const anyChain = entry('chain', {
  steps: fc.array(fc.oneof(...LOCAL_STEPS), { minLength: 2, maxLength: 3 }),
});
