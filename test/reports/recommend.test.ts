import { expect, test } from 'vitest';
import { analyse } from '../../reports/analysis/analyse.ts';
import { across, call, failure, log, lost, right, unasked, wrong } from './logs.ts';

const costing =
  (costUsd, fields = () => ({})) =>
  (place) => ({ calls: [call({ inputTokens: 100 * costUsd, costUsd })], ...fields(place) });
const full = costing(10);
const losing = (every) => (place) => ({ probes: [place % every ? right() : lost()] });

function judge(count, strategies, fields) {
  const analysis = analyse(log(across(count, { full, ...strategies }), fields));
  const [recommendation] = analysis.recommendations;
  return {
    ...analysis,
    ...recommendation,
    text: [recommendation.headline, ...recommendation.reasons].join('\n'),
  };
}

test('ships the cheapest strategy that is shown to be within the margin', () => {
  const result = judge(100, {
    safe: costing(6),
    safer: costing(8),
    close: costing(4, losing(30)),
    poor: costing(2, losing(2)),
  });
  expect(result).toMatchObject({ verdict: 'ship', strategy: 'safe', quality: 'recall', expense: 'cost' });
  expect(result.text).toContain('safe costs 40% less than full, with the same recall');
  expect(result.text).toContain('shown to lose more than the margin: poor');
  expect(result.text).toContain('not shown to be within the margin: close');
  expect(result.text).toContain('cannot separate safe from full, safer and close.');
  expect(result.rows.filter((row) => row.onFrontier).map((row) => row.strategy)).toEqual([
    'safe',
    'close',
    'poor',
  ]);
});

test.each([1, 2, 5, 50])('%i flawless scenarios are too few, and the number asked for is enough', (count) => {
  const result = judge(count, { window: costing(5) });
  expect(result.verdict).toBe('too-few-probes');
  expect(result.strategy).toBeUndefined();
  expect(result.headline).toContain('too few probes to tell');
  expect(result.text).toContain('window costs 50% less');
  expect(judge(result.probesNeeded, { window: costing(5) }).verdict).toBe('ship');
});

test('many probes in one scenario are still thin evidence', () => {
  const probes = () => ({ probes: Array(500).fill(right()) });
  const result = judge(1, { full: costing(10, probes), window: costing(5, probes) });
  expect(result.verdict).toBe('too-few-probes');
  expect(result.text).toContain('must come from more scenarios');
});

test.each([
  ['had errors', { outcome: failure() }],
  ['made invalid requests', { findings: [{ kind: 'orphan-tool-result', turn: 2, detail: '' }] }],
  ['a summary failed or was hollow', { findings: [{ kind: 'summary-empty', turn: 2, detail: '' }] }],
  ['savings cannot be measured', { unmeasured: 'Unsent turns.' }],
  ['calls a model that has no price', { calls: [call({ inputTokens: 1 })] }],
])('one flawed conversation rules a strategy out: %s', (why, fields) => {
  const result = judge(100, { flawed: costing(1, (place) => (place ? {} : fields)), sound: costing(5) });
  expect(result.strategy).toBe('sound');
  expect(result.text).toContain(`flawed (${why})`);
  expect(result.rows[1].onFrontier).toBe(false);
});

test('a strategy that never fired cannot win, but one that fired once can', () => {
  expect(judge(100, { idle: costing(9, () => ({ fired: false })) })).toMatchObject({
    verdict: 'keep-control',
    strategy: 'full',
  });
  expect(judge(100, { rare: costing(9, (place) => ({ fired: place === 7 })) }).strategy).toBe('rare');
});

test('keeps the control when every cheaper strategy is shown to lose too much', () => {
  expect(judge(100, { poor: costing(2, losing(2)) })).toMatchObject({
    verdict: 'keep-control',
    strategy: 'full',
  });
});

test('says when fewer tokens cost more', () => {
  const result = judge(100, {
    full: () => ({ calls: [call({ inputTokens: 10_000, modelledCachedTokens: 9000, costUsd: 1.9 })] }),
    sliding: () => ({ calls: [call({ inputTokens: 6000, brokePrefixAt: 0, costUsd: 6 })] }),
  });
  expect(result.verdict).toBe('keep-control');
  expect(result.text).toMatch(
    /sliding sends 40% fewer tokens yet costs more than full \(\$600.00 against \$190.00\).*prompt cache/,
  );
});

test.each([
  [undefined, 'no price is known'],
  [0, 'the price is zero'],
])('with a cost of %s and no answers, ranks by tokens and retention and says so', (costUsd, why) => {
  const sending = (inputTokens) => () => ({
    calls: [call({ inputTokens, costUsd })],
    probes: [unasked('verbatim')],
  });
  const result = judge(100, { full: sending(1000), window: sending(300) }, { mode: 'dry-run' });
  expect(result).toMatchObject({ strategy: 'window', quality: 'retention', expense: 'tokens' });
  expect(result.text).toContain(why);
  expect(result.text).toContain('Retention stands in for recall');
});

test('matching a control that recalls nothing proves nothing', () => {
  const result = judge(100, {
    full: costing(10, () => ({ probes: [wrong()] })),
    window: costing(1, losing(1)),
  });
  expect(result.verdict).toBe('none');
  expect(result.text).toContain('says nothing');
});

test('a control that overflowed is never the one to keep', () => {
  const overflowing = costing(10, (place) =>
    place ? {} : { findings: [{ kind: 'over-window', turn: 9, detail: '' }] },
  );
  const result = judge(100, { full: overflowing, poor: costing(2, losing(2)) });
  expect(result.verdict).toBe('none');
  expect(result.text).toContain('full overflowed');
});

test('nothing is recommended when the control had an error, ran alone, or nothing was probed', () => {
  expect(
    judge(100, { full: costing(10, (place) => (place ? {} : { outcome: failure() })), window: costing(1) })
      .verdict,
  ).toBe('none');
  expect(judge(100, {}).verdict).toBe('none');
  const none = () => ({ probes: [] });
  expect(judge(100, { full: costing(10, none), window: costing(1, none) }).verdict).toBe('too-few-probes');
});

test('a margin of zero asks for no impossible number of probes', () => {
  const result = judge(5, { window: costing(5) }, { criteria: { margin: 0 } });
  expect(result.probesNeeded).toBeUndefined();
  expect(result.text).toContain('change `margin`');
});

test('evidence in a placeholder summary is not held against a strategy as a loss', () => {
  const probing = (cost, evidence) => costing(cost, () => ({ probes: [unasked(evidence)] }));
  const strategies = {
    full: probing(10, 'verbatim'),
    summary: probing(2, 'unknown'),
    window: probing(1, 'lost'),
  };
  const result = judge(100, strategies, { mode: 'dry-run' });
  expect(result.verdict).toBe('none');
  expect(result.text).toContain('A dry run cannot judge summary:');
  const shipped = judge(100, { ...strategies, safe: probing(5, 'verbatim') }, { mode: 'dry-run' });
  expect(shipped.strategy).toBe('safe');
  expect(shipped.text).toContain('shown to lose more than the margin: window.');
});
