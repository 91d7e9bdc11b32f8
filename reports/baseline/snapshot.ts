import { createHash } from 'node:crypto';
import { hasAnswers } from '../../harness/results/results.ts';
import { keyOf } from '../analysis/key-of.ts';
import { type AnyConversation, type AnyResults, totalsOf, usageOf } from '../analysis/totals.ts';
import { clip } from '../text/plain.ts';
import type { Baseline, BaselineProbe, BaselineRow } from './baseline.ts';

const TEXT_LIMIT = 160;
const LATENCY_STRETCHES = 20;

export function rowKey({ scenario, model, strategy }: AnyConversation | BaselineRow): string {
  return keyOf(scenario, model, strategy);
}

export function modeOf(results: AnyResults): Baseline['mode'] {
  return hasAnswers(results) ? 'recorded' : 'dry-run';
}

/** A long text is cut, with a digest to tell it from others that start alike. */
function shortened(text: string): string {
  if (text.length <= TEXT_LIMIT) return text;
  return `${clip(text, TEXT_LIMIT)} ${createHash('sha256').update(text).digest('hex').slice(0, 8)}`;
}

/** JSON has no gaps in lists, and a list of nothing but gaps is left out. */
function perRepeat<Value>(values: readonly (Value | undefined)[]): (Value | null)[] | undefined {
  return values.some((value) => value !== undefined) ? values.map((value) => value ?? null) : undefined;
}

function probesOf(repeats: readonly AnyConversation[]): BaselineProbe[] {
  return (repeats[0] as AnyConversation).probes.map(({ question, expected }, place) => ({
    question: shortened(question),
    expected: shortened(expected),
    evidence: perRepeat(repeats.map(({ probes }) => probes[place]?.evidence)),
    recalled: perRepeat(repeats.map(({ probes }) => probes[place]?.recalled)),
  }));
}

/** The most of each kind in any one repeat. */
function findingsOf(repeats: readonly AnyConversation[]): Record<string, number> | undefined {
  const most = new Map<string, number>();
  for (const { findings } of repeats) {
    for (const [kind, { length }] of Map.groupBy(findings, (finding) => finding.kind)) {
      most.set(kind, Math.max(most.get(kind) ?? 0, length));
    }
  }
  return most.size ? Object.fromEntries([...most].sort()) : undefined;
}

/** The mean of each stretch of turns, so that the file stays small however long the conversation. */
function latenciesOf(repeats: readonly AnyConversation[]): number[] | undefined {
  const timed = repeats.flatMap((each) => {
    const times = totalsOf(each).latenciesMs;
    const stretches = Math.min(times.length, LATENCY_STRETCHES);
    return times.map((ms, place) => ({ ms, stretch: Math.floor((place * stretches) / times.length) }));
  });
  const means = [...Map.groupBy(timed, ({ stretch }) => stretch).values()].map((group) =>
    Math.round(group.reduce((sum, { ms }) => sum + ms, 0) / group.length),
  );
  return means.length ? means : undefined;
}

/** What a baseline keeps of the finished repeats of one scenario, model and strategy. */
export function snapshot(repeats: readonly AnyConversation[]): BaselineRow {
  const { scenario, model, strategy } = repeats[0] as AnyConversation;
  const usage = repeats.some(({ unmeasured }) => unmeasured !== undefined) ? undefined : usageOf(repeats);
  const totals = repeats.map(totalsOf);
  const meanOf = (field: 'requests' | 'writtenTokens'): number =>
    Math.round(totals.reduce((sum, each) => sum + each[field], 0) / repeats.length);
  const costUsd = usage?.costUsd;
  return {
    scenario,
    model,
    strategy,
    tokens: usage && Math.round(usage.net / repeats.length),
    costUsd: costUsd && Number((costUsd / repeats.length).toPrecision(6)),
    requests: meanOf('requests'),
    promptTokens: totals.find(({ requests }) => requests > 0)?.promptTokens,
    outputTokens: meanOf('writtenTokens'),
    findings: findingsOf(repeats),
    recordings: perRepeat(repeats.map(({ recordings }) => recordings)),
    latencyMs: latenciesOf(repeats),
    probes: probesOf(repeats),
  };
}
