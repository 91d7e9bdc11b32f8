import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'ctxbench-reports-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

export function call(fields = {}) {
  return {
    turn: 1,
    purpose: 'reply',
    source: 'replay',
    request: { keep: 0, add: [0, 1] },
    messages: 1,
    userMessages: 1,
    inputTokens: 1000,
    outputTokens: 10,
    countedTokens: 1000,
    fixedTokens: 100,
    modelledCachedTokens: 0,
    ...fields,
  };
}

export function entry(role, content, fields = {}) {
  return {
    message: { id: `${role}-${content.slice(0, 9)}`, role, content },
    turn: 1,
    tokens: 5,
    origin: 'script',
    ...fields,
  };
}

const ASKED = {
  turn: 5,
  question: 'Which colour?',
  expected: 'green',
  call: 0,
  evidenceEntries: [0],
  distance: 4,
};

export const right = (fields = {}) => ({
  ...ASKED,
  answer: 'Green.',
  recalled: true,
  evidence: 'verbatim',
  ...fields,
});
export const wrong = (fields = {}) => right({ answer: 'Blue.', recalled: false, cause: 'model', ...fields });
export const lost = (fields = {}) => wrong({ evidence: 'lost', lostAtTurn: 4, cause: 'strategy', ...fields });
export const unasked = (evidence, fields = {}) => ({ ...ASKED, evidence, ...fields });

export function failure(fields = {}) {
  return { kind: 'error', cause: 'provider', turn: 3, message: 'The server is down.', ...fields };
}

export function conversation(strategy, fields = {}) {
  return {
    scenario: 'colour',
    model: 'm',
    strategy,
    repeat: 1,
    outcome: { kind: 'finished' },
    fired: strategy !== 'full',
    answeredBy: [],
    entries: [entry('user', 'I like green best.')],
    calls: [call()],
    turns: [{ turn: 1, firstCall: 0, question: 0 }],
    probes: [right()],
    findings: [],
    ...fields,
  };
}

/** `count` scenarios; each strategy maps a scenario's place to its conversation's fields. */
export function across(count, strategies) {
  return Array.from({ length: count }, (_, place) =>
    Object.entries(strategies).map(([name, fields]) =>
      conversation(name, { scenario: `s${place}`, ...fields(place) }),
    ),
  ).flat();
}

export function log(conversations, { criteria, ...fields } = {}) {
  const names = (key) => [...new Set(conversations.map((each) => each[key]))];
  return {
    mode: 'replay',
    criteria: { margin: 0.05, tolerance: 0.02, gates: [], ...criteria },
    selection: { filtered: false },
    models: names('model').map((name) => ({ name, id: name, provider: 'openai-chat', cache: false })),
    strategies: [...new Set(['full', ...names('strategy')])].map((name) => ({
      name,
      use: name,
      options: {},
    })),
    scenarios: names('scenario').map((name) => ({ name, tags: [] })),
    conversations,
    notices: [],
    ...fields,
  };
}
