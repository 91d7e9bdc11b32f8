import { expect, test } from 'vitest';
import { record, serve } from '../../support/play.ts';
import { errorOf, purposes } from '../support.ts';
import { playAlone, pythonAgent } from './support.ts';

test('10xGraph on Claude has Gemini summarise before the fourth reply and after the fifth', async () => {
  const { model } = await serve(({ provider, index }) =>
    provider === 'gemini' ? 'The trip is in April, and lasts 5 days.' : `Reply ${index}.`,
  );
  const summariser = model('gemini', { id: 'gemini-mock' });
  const options = { manager: 'summary', model: summariser.id, max_messages: 6, keep_recent: 4 };
  const [agent] = await record({
    scenarios: ['japan-trip'],
    models: [model('anthropic')],
    strategies: [{ ...pythonAgent('tenxgraph_agent.py', options), models: [summariser] }],
  });
  expect(errorOf(agent)).toBe('finished');
  expect(purposes(agent).slice(2)).toEqual(['3 reply', '4 strategy', '4 reply', '5 reply', '5 strategy']);
  expect(agent.calls.at(-1).model).toBe('gemini-mock');
  expect(agent.probes.map(({ evidence }) => evidence)).toEqual([
    'carried',
    'carried',
    'lost',
    'lost',
    'verbatim',
    'verbatim',
  ]);
});

test.each([
  ['tenxgraph_agent.py', 'openai', { manager: 'window', max_messages: 3 }, 4],
  ['tenxgraph_agent.py', 'gemini', { manager: 'window', max_messages: 3 }, 4],
  ['agno_agent.py', 'openai-chat', {}, 5],
  ['kegal_agent.py', 'openai-chat', {}, undefined],
])('%s runs on the %s format', async (file, provider, options, lostAtTurn) => {
  const { conversation } = await playAlone(
    'favourite-colour',
    pythonAgent(file, options),
    () => 'OK',
    provider,
  );
  expect(conversation.calls).toHaveLength(5);
  expect(conversation.probes).toMatchObject([
    { answer: 'OK', evidence: lostAtTurn ? 'lost' : 'verbatim', lostAtTurn },
  ]);
});
