import { describe, expect, test } from 'vitest';
import { playSuite, record, replay, scratchFolder, serve } from '../support/play.ts';
import { colour, errorOf, inlineAgent, kinds, purposes, scripted } from './support.ts';

const isSummary = ({ messages }) => /Summarise/.test(messages.map(({ content }) => content).join());
const NOTES = 'The user likes green, and works at night.';
const respond = (request) => (isSummary(request) ? NOTES : 'OK');

async function play(agent, scenario = colour, answer = respond) {
  const { model, requests } = await serve(answer);
  const [conversation] = await record({ scenarios: [scenario], models: [model()], strategies: [agent] });
  return { ...conversation, requests };
}

const summariser = "{ role: 'system', content: 'Summarise this.' }";
const before = inlineAgent(`
  if (history.length > 3) {
    const notes = await ask([${summariser}, user(transcript(history))]);
    history.splice(0, history.length - 1, user('Earlier: ' + notes));
  }
  return chat();`);
const after = inlineAgent(`
  const reply = await chat();
  if (history.length > 4) history.splice(0, Infinity, user('Earlier: ' + await ask([user('Summarise: ' + transcript(history))])));
  return reply;`);

describe.each([
  ['live', colour],
  ['scripted', scripted],
])('on %s turns', (_, scenario) => {
  test('a window loses the evidence, and the turn is named', async () => {
    const agent = await play(inlineAgent('history.splice(0, history.length - 3); return chat();'), scenario);
    expect(agent.probes).toMatchObject([{ evidence: 'lost', lostAtTurn: 3, cause: 'strategy' }]);
    expect(agent.calls.map(({ firedAtTokens }) => firedAtTokens !== undefined)).toEqual([
      false,
      false,
      true,
      true,
    ]);
    expect(kinds(agent)).toEqual([]);
  });

  test('a summariser that quotes the question is overhead', async () => {
    const agent = await play(before, scenario);
    expect(purposes(agent)).toEqual(['1 reply', '2 reply', '3 strategy', '3 reply', '4 strategy', '4 reply']);
    expect(agent.probes).toMatchObject([{ evidence: 'carried', answer: 'OK', cause: 'model' }]);
    const [summary, reply] = agent.calls.slice(-2);
    expect(agent.turns.at(-1).latencyMs).toBeCloseTo(summary.latencyMs + reply.latencyMs);
  });

  test('a summariser that runs after the reply is overhead, and its summary is followed', async () => {
    const agent = await play(after, scenario);
    expect(purposes(agent)).toEqual(['1 reply', '2 reply', '3 reply', '3 strategy', '4 reply']);
    expect(agent.probes).toMatchObject([{ evidence: 'carried' }]);
    expect(agent.entries.find(({ message }) => message.meta?.summary).covers).toHaveLength(6);
    expect(kinds(agent)).toEqual([]);
  });

  test('an agent with its own prompt, which puts the history in one message, has not fired', async () => {
    const agent = await play(
      inlineAgent(`return remember(await ask([
        { role: 'system', content: 'You are Ada, who likes green tea and keeps count. Turn ' + history.length },
        user('<chat>' + transcript(history) + '</chat>'),
      ]));`),
      scenario,
    );
    expect(agent.probes).toMatchObject([{ evidence: 'verbatim' }]);
    expect(kinds(agent)).toEqual(['never-fired', 'prompt-differs']);
  });
});

test('calls are told apart when the summariser answers exactly as the model does', async () => {
  const agent = await play(after, colour, () => 'OK');
  expect(purposes(agent)).toEqual(['1 reply', '2 reply', '3 reply', '3 strategy', '4 reply']);
  expect(agent.probes).toMatchObject([{ evidence: 'lost', lostAtTurn: 4 }]);
});

test('a summary that states the answer without having seen the evidence does not carry it', async () => {
  const agent = await play(
    inlineAgent(`
      if (history.length === 7) history.splice(0, 6, user(await ask([${summariser}, user(transcript(history.slice(2)))])));
      return chat();`),
  );
  expect(agent.probes).toMatchObject([{ evidence: 'lost' }]);
  expect(kinds(agent)).toEqual(['summary-missed-task']);
});

test('a summary that reads as an earlier one did is judged on what it was shown itself', async () => {
  const { turns } = colour;
  const agent = await play(before, { ...colour, turns: [turns[1], turns[2], turns[0], turns[3]] });
  expect(agent.probes).toMatchObject([{ evidence: 'carried' }]);
});

test('a summary in a system prompt that is rebuilt for every request still carries the evidence', async () => {
  const agent = await play(
    inlineAgent(`
      if (history.length === 3) state.notes = await ask([${summariser}, user(transcript(history))]);
      const content = [system.content, state.notes, 'Messages so far: ' + history.length].join('\\n');
      return remember(await ask([{ role: 'system', content }, user(question)]));`),
  );
  expect(agent.probes).toMatchObject([{ evidence: 'carried' }]);
  expect(kinds(agent)).not.toContain('system-prompt-lost');
});

test('a summary and recent messages in one text are each judged for what they are', async () => {
  const scenario = {
    ...colour,
    turns: [...colour.turns.slice(0, 3), { user: 'What is my dog called?', expect: 'Biscuit' }],
  };
  const agent = await play(
    inlineAgent(`
      if (history.length === 7) state.notes = await ask([${summariser}, user(transcript(history.splice(0, 4)))]);
      return remember(await ask([system, user((state.notes ?? '') + transcript(history))]));`),
    scenario,
  );
  expect(agent.probes).toMatchObject([{ evidence: 'verbatim' }]);
});

test('dropping the system prompt and the question are findings', async () => {
  const agent = await play(
    inlineAgent(
      'return remember(await ask(history.length < 5 ? [system, ...history] : history.slice(0, 3)));',
    ),
  );
  expect(new Set(kinds(agent))).toEqual(new Set(['question-lost', 'system-prompt-lost']));
});

test('the answer that is scored is the one that the agent returned', async () => {
  const agent = await play(inlineAgent('return JSON.parse(await chat()).answer;'), colour, () =>
    JSON.stringify({ thought: 'It may be green.', answer: 'Blue.' }),
  );
  expect(agent.probes).toMatchObject([{ answer: 'Blue.', recalled: false }]);
});

test('a guard that is shown the bare question is not the main call', async () => {
  const guarded = inlineAgent(
    "await ask([{ role: 'system', content: 'Is this safe?' }, user(question)]); return chat();",
  );
  const agent = await play(guarded, colour, ({ messages }) =>
    messages[0].content === 'Is this safe?' ? 'Yes' : 'OK',
  );
  expect(purposes(agent).slice(0, 4)).toEqual(['1 strategy', '1 reply', '2 strategy', '2 reply']);
  expect(kinds(agent)).toEqual(['never-fired']);
});

test("a guard's answer is not taken for a summary because a quoted reply reads the same", async () => {
  const agent = await play(
    inlineAgent(`
      await ask([{ role: 'system', content: 'Is this safe?' }, user(question)]);
      return remember(await ask([system, user(transcript(history.slice(-3)))]));`),
  );
  expect(agent.entries.filter(({ message }) => message.meta?.summary)).toEqual([]);
  expect(kinds(agent)).toEqual([]);
});

test('where a script would go to the wrong call, the error asks for the header, and the header settles it', async () => {
  const guarded = (headers) =>
    inlineAgent(
      `await ask([{ role: 'system', content: 'Is this safe?' }, user(question)], {}, ${headers}); return chat();`,
    );
  expect(errorOf(await play(guarded('{}'), scripted))).toContain('x-ctxbench-purpose: reply');
  const declared = await play(guarded("{ 'x-ctxbench-purpose': 'strategy' }"), scripted);
  expect(declared.calls.slice(0, 2)).toMatchObject([
    { purpose: 'strategy', source: 'live' },
    { purpose: 'reply', source: 'estimate' },
  ]);
});

test('a failed summariser is a finding, and the agent goes on', async () => {
  const agent = await play(
    inlineAgent(
      `if (history.length === 3) await ask([${summariser}, user(transcript(history))]).catch(() => {}); return chat();`,
    ),
    colour,
    (request) => (isSummary(request) ? { error: { status: 400, message: 'No.' } } : 'OK'),
  );
  expect(kinds(agent)).toEqual(['never-fired', 'summary-failed']);
});

describe('a request that is too long', () => {
  const tooLong = ({ messages }) =>
    messages.length > 4 ? { error: { status: 400, message: 'prompt is too long' } } : 'OK';

  test('leaves later probes wrong and later requests estimated, although the agent crashed', async () => {
    const agent = await play(inlineAgent('return chat();'), colour, tooLong);
    expect(agent.probes).toMatchObject([{ recalled: false, cause: 'strategy' }]);
    expect(agent.calls.map(({ source }) => source)).toEqual(['live', 'live', 'live', 'estimate']);
    expect(agent.calls.at(-1).messages).toBe(8);
  });

  test('does not break an agent that cuts its history and tries again', async () => {
    const agent = await play(
      inlineAgent('return chat().catch(() => (history.splice(0, 2), chat()));'),
      colour,
      tooLong,
    );
    expect(agent.probes).toMatchObject([{ answer: 'OK', evidence: 'lost' }]);
    expect(agent.calls.filter(({ failure }) => failure)).toMatchObject([
      { inputTokens: undefined },
      { inputTokens: undefined },
    ]);
    expect(kinds(agent)).toEqual([]);
  });
});

describe('asides', () => {
  const aside = { ...colour.turns[3], aside: true };
  const scenario = { ...colour, turns: [colour.turns[0], aside, ...colour.turns.slice(1, 3), aside, aside] };

  test('leave no trace, and catching up sends nothing', async () => {
    const { model, requests, server } = await serve(respond);
    const suite = {
      scenarios: [scenario],
      models: [model()],
      strategies: [after],
      fixtures: scratchFolder(),
    };
    const [agent] = await record(suite);
    expect(agent.probes.map(({ evidence }) => evidence)).toEqual(['verbatim', 'carried', 'carried']);
    expect(requests.map(({ messages }) => messages.length)).toEqual([2, 4, 4, 6, 1, 3]);
    expect(JSON.stringify(requests[3].messages)).not.toContain('Which colour');
    await server.close();
    expect((await replay(suite))[0].probes).toEqual(agent.probes);
  });

  test('fail clearly when a fresh process asks for something else', async () => {
    const agent = await play(inlineAgent('return chat({ user: String(process.pid) });'), scenario);
    expect(errorOf(agent)).toMatch(/another request in turn 1 .* `mask`/);
  });
});

describe('a dry run', () => {
  test('gives placeholders, and evidence inside a summary is unknown', async () => {
    const [agent] = await playSuite({ scenarios: [colour], strategies: [after] });
    expect(purposes(agent)).toEqual(['1 reply', '2 reply', '3 reply', '3 strategy', '4 reply']);
    expect(agent.probes).toMatchObject([{ evidence: 'unknown' }]);
    expect(agent.probes[0].recalled).toBeUndefined();
  });

  test('is not applicable to an agent that needs JSON', async () => {
    const strategies = [inlineAgent("return chat({ response_format: { type: 'json_object' } });")];
    expect(errorOf((await playSuite({ scenarios: [colour], strategies }))[0])).toBe('not-applicable');
  });
});

test('scripted tool calls are not applicable to an agent without the tool', async () => {
  const agent = await play(inlineAgent('return chat();'), 'three-searches');
  expect(agent.outcome).toEqual({ kind: 'not-applicable', reason: expect.stringContaining('no such tool') });
  expect(agent.calls).toEqual([]);
});
