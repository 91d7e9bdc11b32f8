import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { importData, messagesOf, probesOf } from './files.ts';
import { LOCOMO, LONGMEMEVAL } from './samples.ts';

describe('locomo', async () => {
  const text = JSON.stringify([LOCOMO]);
  const { scenarios, notices } = await importData('locomo', text);
  const [scenario] = scenarios;
  const contentOf = ({ message }) => messagesOf(scenario).find(({ id }) => id === message).content;

  it('makes one message of each turn, with sessions in numeric order', () => {
    expect(scenario.name).toBe('conv-1');
    expect(messagesOf(scenario).map(({ role, content }) => [role, content])).toEqual([
      ['user', '1:30 pm on 9 January, 2024 Ines: I took up fencing.'],
      ['assistant', '9 January, 2024 Tomek: Look at this! [image: a red canoe]'],
      ['user', '9 January, 2024 Ines: And chess.'],
      ['assistant', '12:05 am on 2 March, 2024 Tomek: I sold the canoe.'],
      ['user', '2 March, 2024 Ines: Oh no.'],
    ]);
  });

  it('times each turn by its session', () => {
    expect(scenario.turns.slice(1, 3).map(({ at }) => new Date(at).toISOString())).toEqual([
      '2024-01-09T13:30:00.000Z',
      '2024-03-02T00:05:00.000Z',
    ]);
  });

  it('asks each question unchanged, as an aside', () => {
    const asked = scenario.turns.filter((turn) => turn.live);
    expect(asked.map((turn) => [turn.aside, turn.messages[0].content, turn.probes[0].question])).toEqual(
      LOCOMO.qa.slice(0, 5).map(({ question }) => [true, question, question]),
    );
  });

  it('scores each category by its own rule', () => {
    expect(probesOf(scenario).map((probe) => [probe.category, probe.expect])).toEqual([
      ['1 multi-hop', { f1: { answer: 'fencing, chess', parts: true } }],
      ['2 temporal', { f1: { answer: '2024' } }],
      ['3 open-domain', { f1: { answer: 'Likely yes' } }],
      ['4 single-hop', { f1: { answer: 'red; bright' } }],
      ['5 adversarial', { abstain: true }],
    ]);
  });

  it('points at the evidence turns, and at none for an adversarial question', () => {
    const probes = probesOf(scenario);
    expect(probes[0].evidence.map(contentOf)).toEqual([
      expect.stringMatching(/fencing/),
      expect.stringMatching(/chess/),
    ]);
    expect(probes[4].evidence).toEqual([]);
  });

  it('reports the checksum and what it skipped', () => {
    expect(notices).toEqual([
      expect.stringContaining(createHash('sha256').update(text).digest('hex')),
      expect.stringMatching(/malformed: 2\./),
      expect.stringMatching(/does not exist: 1\./),
      expect.stringMatching(/empty: 1\./),
    ]);
  });

  it('hands the answers to a judge on request', async () => {
    const judged = await importData('locomo', [LOCOMO], { score: 'judge' });
    const expectations = probesOf(judged.scenarios[0]).map((probe) => probe.expect);
    expect(expectations[0]).toEqual({ judge: expect.stringContaining('fencing, chess') });
    expect(expectations[4]).toEqual({ judge: expect.not.stringContaining('canoe') });
  });

  it('names the item and the key of a fault', async () => {
    const broken = { ...LOCOMO, sample_id: 'conv-2', qa: [{ question: 'Why?', category: 9 }] };
    await expect(importData('locomo', [LOCOMO, broken])).rejects.toThrow(
      /data\.json: item 2: qa\[0\]\.category/,
    );
    await expect(importData('locomo', [LOCOMO, LOCOMO])).rejects.toThrow(/item 2.*"conv-1" too/);
    await expect(importData('locomo', [LONGMEMEVAL])).rejects.toThrow(/not LoCoMo/);
  });
});

describe('longmemeval', async () => {
  const { scenarios, notices } = await importData('longmemeval', [LONGMEMEVAL]);
  const [scenario] = scenarios;

  it('puts sessions in date order, and lets no mark of the answer into a message', () => {
    expect(messagesOf(scenario)).toEqual([
      { id: 'm1', role: 'user', content: '2024/02/01 (Thu) 08:00: I keep 4 hens.' },
      { id: 'm2', role: 'assistant', content: '2024/02/01 (Thu) 08:00: Lovely.' },
      { id: 'm3', role: 'assistant', content: '2024/02/01 (Thu) 09:00: Welcome back.' },
      { id: 'm4', role: 'user', content: '2024/02/03 (Sat) 18:00: Now it is 7 hens.' },
    ]);
    expect(notices.join('\n')).toMatch(
      /date order: 1\.\n.*empty messages skipped: 1\.\n.*after the question: 1\./,
    );
  });

  it('asks the question with its date, and never turns the clock back', () => {
    const [last, asked] = scenario.turns.slice(-2);
    expect(asked.messages[0].content).toBe('2024/02/03 (Sat) 10:00: How many hens do I keep?');
    expect(asked.at).toBe(last.at);
    expect(asked.probes).toEqual([
      {
        question: 'How many hens do I keep?',
        category: 'knowledge-update',
        expected: '7',
        expect: { f1: { answer: '7' } },
        evidence: [{ message: 'm1' }, { message: 'm4' }],
      },
    ]);
  });

  it('takes an id that ends in _abs as a question to decline', async () => {
    const loaded = await importData('longmemeval', [{ ...LONGMEMEVAL, question_id: 'a1_abs' }]);
    expect(probesOf(loaded.scenarios[0])).toMatchObject([
      { category: 'abstention', expect: { abstain: true }, evidence: [] },
    ]);
  });

  it('warns that F1 cannot score a rubric', async () => {
    const items = [{ ...LONGMEMEVAL, question_type: 'single-session-preference' }];
    expect((await importData('longmemeval', items)).notices.join()).toContain('score: judge');
    expect((await importData('longmemeval', items, { score: 'judge' })).notices.join()).not.toContain(
      'rubric',
    );
  });

  it('refuses dates that do not line up with the sessions', async () => {
    const dated = (haystack_dates) => importData('longmemeval', [{ ...LONGMEMEVAL, haystack_dates }]);
    await expect(dated([])).rejects.toThrow(/0 dates for 4 sessions/);
    await expect(dated(['1', '2', '3', '4'])).rejects.toThrow(/haystack_dates\[0\]: "1" is not a date/);
  });
});

describe('sample', () => {
  const items = Array.from({ length: 30 }, (_, at) => ({ ...LONGMEMEVAL, question_id: `q${100 + at}` }));
  const draw = async (options, data = items) =>
    (await importData('longmemeval', data, options)).scenarios.map(({ name }) => name);

  it('draws by the seed, keeps the order, and grows without losing an item', async () => {
    const five = await draw({ sample: 5 });
    expect(five).toHaveLength(5);
    expect(await draw({ sample: 5 }, items.toReversed())).toEqual(five.toReversed());
    expect(await draw({ sample: 5, seed: 2 })).not.toEqual(five);
    expect(await draw({ sample: 10 })).toEqual(expect.arrayContaining(five));
    expect(await draw({ sample: 99 })).toHaveLength(30);
  });
});
