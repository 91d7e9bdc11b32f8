import type { Conversation, ProbeResult } from '../../harness/results/results.ts';
import { isRetained } from '../analysis/scores.ts';
import { describeProbe } from '../describe-probe.ts';
import { counted, dollars, percent, whole } from '../text/figures.ts';
import { oneLine, quoted } from '../text/plain.ts';
import type { BaselineProbe, BaselineRow } from './baseline.ts';
import { matchProbes } from './match-probes.ts';
import { snapshot } from './snapshot.ts';

/** How the rows of one model and strategy differ from the baseline. */
export interface Changes {
  /** Regressions whatever the model's luck. */
  readonly failures: string[];
  /** The rest is from new recordings, and may be chance. */
  readonly newlyWrong: string[];
  /** For each probe whose recall moved: 1 if up, -1 if down. */
  readonly recallMoves: number[];
  readonly latencyRatios: number[];
}

function compareProbe(
  old: BaselineProbe,
  place: number,
  repeats: readonly Conversation[],
  isRecordedAnew: (repeat: number) => boolean,
  changes: Changes,
): void {
  let moved = 0;
  for (const [repeat, conversation] of repeats.entries()) {
    const probe = conversation.probes[place] as ProbeResult;
    const wasRight = old.recalled?.[repeat];
    const fell = wasRight === true && probe.recalled !== true;
    const line = (change: string): string => `${change}: ${describeProbe(conversation, probe)}`;
    // An answer that is missing altogether is not the model's luck.
    const byChance = isRecordedAnew(repeat) && probe.recalled !== undefined;
    if (byChance && typeof wasRight === 'boolean') moved += Number(probe.recalled) - Number(wasRight);
    if (isRetained(old.evidence?.[repeat]) && !isRetained(probe.evidence)) {
      changes.failures.push(line('No longer retained'));
    } else if (fell) (byChance ? changes.newlyWrong : changes.failures).push(line('No longer recalled'));
  }
  if (moved !== 0) changes.recallMoves.push(Math.sign(moved));
}

function compareAmount(
  label: string,
  [old, now]: readonly (number | undefined)[],
  show: (value: number) => string,
  tolerance: number,
): string[] {
  if (old === undefined) return [];
  if (now === undefined) return [`${label} can no longer be measured; the baseline has ${show(old)}.`];
  if (now <= old * (1 + tolerance + 1e-12)) return [];
  const rise = old > 0 ? ` by ${percent(now / old - 1)}` : '';
  return [`${label} rose${rise}, from ${show(old)} to ${show(now)}; the tolerance is ${percent(tolerance)}.`];
}

function newFindings(old: BaselineRow, now: BaselineRow, repeats: readonly Conversation[]): string[] {
  return Object.entries(now.findings ?? {}).flatMap(([kind, count]) => {
    const before = old.findings?.[kind] ?? 0;
    if (count <= before) return [];
    const example = repeats.flatMap(({ findings }) => findings).findLast((finding) => finding.kind === kind);
    const when = example?.turn === undefined ? '' : ` at turn ${example.turn}`;
    return `new finding ${kind}${when}${before ? ` (${count}, up from ${before})` : ''}. ${oneLine(example?.detail ?? '')}`;
  });
}

/** Adds to `changes` how the finished repeats of one scenario differ from their row in the baseline. */
export function compareRow(
  old: BaselineRow,
  repeats: readonly Conversation[],
  tolerance: number,
  changes: Changes,
): void {
  const now = snapshot(repeats);
  const isRecordedAnew = (repeat: number): boolean =>
    (old.recordings?.[repeat] ?? null) !== (now.recordings?.[repeat] ?? null);
  const fail = (problem: string): number => changes.failures.push(`${quoted(old.scenario)}: ${problem}`);

  for (const [index, place] of matchProbes(old.probes, now.probes).entries()) {
    const probe = old.probes[index] as BaselineProbe;
    if (place !== undefined) compareProbe(probe, place, repeats, isRecordedAnew, changes);
    else if (probe.recalled?.includes(true) || probe.evidence?.some(isRetained)) {
      fail(`the probe ${quoted(probe.question)} (expected ${quoted(probe.expected)}) is no longer asked.`);
    }
  }
  const oldRepeats = old.recordings?.length ?? 0;
  if (repeats.length < oldRepeats)
    fail(`${counted(repeats.length, 'repeat')} ran; the baseline has ${oldRepeats}.`);
  compareAmount('tokens', [old.tokens, now.tokens], whole, tolerance).forEach(fail);
  compareAmount('cost', [old.costUsd, now.costUsd], dollars, tolerance).forEach(fail);
  newFindings(old, now, repeats).forEach(fail);

  if (old.latencyMs && !now.latencyMs) fail('latency can no longer be measured.');
  if (!repeats.some((_, repeat) => isRecordedAnew(repeat))) return;
  for (const [stretch, before] of (old.latencyMs ?? []).entries()) {
    const after = now.latencyMs?.[stretch];
    if (after !== undefined) changes.latencyRatios.push(Math.max(after, 1) / Math.max(before, 1));
  }
}
