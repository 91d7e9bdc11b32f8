import type { ProbeResult } from '../../harness/results/results.ts';
import { isFailedSummary } from '../analysis/cell.ts';
import { isRetained, type Measure } from '../analysis/scores.ts';
import { type AnyConversation, wholeConversation } from '../analysis/totals.ts';
import { describeProbe } from '../describe-probe.ts';
import { counted } from '../text/figures.ts';
import { oneLine, quoted } from '../text/plain.ts';
import type { BaselineProbe, BaselineRow } from './baseline.ts';
import { matchProbes } from './match-probes.ts';
import { snapshot } from './snapshot.ts';

/** One repeat of a probe that both runs have. */
export interface ProbeChange {
  readonly conversation: AnyConversation;
  readonly place: number;
  /** It passed on every measure that it has, or on one that it has now lost. */
  readonly passedBefore: boolean;
  readonly passesNow: boolean;
  /** The measure that it passed then and does not now. */
  readonly lost?: Measure;
  /** A model wrote something new that could have caused that loss. */
  readonly mayBeChance: boolean;
  /** Moves that a model's luck can cause: 1 if up, -1 if down. */
  readonly moves: Readonly<Record<Measure, number>>;
}

/** How one scenario differs from its row in the baseline. */
export interface RowChange {
  readonly old: BaselineRow;
  readonly now: BaselineRow;
  readonly recordedAnew: boolean;
  /** The new replies differ in length, which moves tokens and cost by chance. */
  readonly repliesVary: boolean;
  /** For each probe, its repeats. */
  readonly probes: readonly (readonly ProbeChange[])[];
  /** Regressions other than of a probe's result or an amount. */
  readonly failures: readonly string[];
}

function compareProbe(
  old: BaselineProbe,
  place: number,
  conversation: AnyConversation,
  repeat: number,
  recordedAnew: boolean,
): ProbeChange | [] {
  const { evidence, recalled } = conversation.probes[place] as ProbeResult;
  const oldEvidence = old.evidence?.[repeat] ?? undefined;
  const oldRecalled = old.recalled?.[repeat] ?? undefined;
  if (oldEvidence === undefined && oldRecalled === undefined) return [];
  const [wasRetained, retained] = [isRetained(oldEvidence), isRetained(evidence)];
  // What a summary or reply carries is up to a model, as an answer is. A result that is missing is not luck.
  const byLuck = {
    retention: recordedAnew && evidence !== undefined && (wasRetained ? oldEvidence : evidence) === 'carried',
    recall: recordedAnew && recalled !== undefined && oldRecalled !== undefined,
  };
  const fell = { retention: wasRetained && !retained, recall: oldRecalled === true && recalled !== true };
  const losses = (['retention', 'recall'] as const).filter((measure) => fell[measure]);
  return {
    conversation,
    place,
    passedBefore: losses.length > 0 || (oldRecalled !== false && (wasRetained || oldEvidence === undefined)),
    passesNow: losses.length === 0 && recalled !== false && (retained || evidence === undefined),
    lost: losses[0],
    mayBeChance: losses.every((measure) => byLuck[measure]),
    moves: {
      retention: byLuck.retention ? Number(retained) - Number(wasRetained) : 0,
      recall: byLuck.recall ? Number(recalled) - Number(oldRecalled) : 0,
    },
  };
}

export function describeLoss({ conversation, place, lost }: ProbeChange): string {
  const probe = conversation.probes[place] as ProbeResult;
  return `No longer ${lost === 'recall' ? 'recalled' : 'retained'}: ${describeProbe(wholeConversation(conversation), probe)}`;
}

/** A baseline of format 1 could not hold these, so their absence from it says nothing. */
const KINDS_SINCE_FORMAT_2 = ['summary-refused', 'role-order', 'ends-with-assistant', 'bad-text'];

function newFindings(
  { old, now, repliesVary }: Pick<RowChange, 'old' | 'now' | 'repliesVary'>,
  repeats: readonly AnyConversation[],
  version: number,
): string[] {
  const findings = repeats.flatMap((conversation) => conversation.findings);
  return Object.entries(now.findings ?? {}).flatMap(([kind, count]) => {
    if (version === 1 && KINDS_SINCE_FORMAT_2.includes(kind)) return [];
    const example = findings.findLast((finding) => finding.kind === kind);
    if (!example) return [];
    const before = old.findings?.[kind] ?? 0;
    const when = example.turn === undefined ? '' : ` at turn ${example.turn}`;
    const detail = oneLine(example.detail);
    if (before === 0) return `new finding ${kind}${when}. ${detail}`;
    if (isFailedSummary(example)) return `cannot be compared after ${kind}${when}. ${detail}`;
    // How often a known finding occurs depends on how long the replies are.
    return count <= before || repliesVary
      ? []
      : `new finding ${kind}${when} (${count}, up from ${before}). ${detail}`;
  });
}

/** Compares the finished repeats of one scenario with their row in a baseline of this format version. */
export function compareRow(
  old: BaselineRow,
  repeats: readonly AnyConversation[],
  version: number,
): RowChange {
  const now = snapshot(repeats);
  const anew = repeats.map((_, at) => (old.recordings?.[at] ?? null) !== (now.recordings?.[at] ?? null));
  const recordedAnew = anew.includes(true);
  const repliesVary = recordedAnew && old.outputTokens !== now.outputTokens;
  const probes: ProbeChange[][] = [];
  const failures: string[] = [];
  for (const [index, place] of matchProbes(old.probes, now.probes).entries()) {
    const probe = old.probes[index] as BaselineProbe;
    if (place !== undefined) {
      probes.push(repeats.flatMap((each, at) => compareProbe(probe, place, each, at, anew[at] as boolean)));
    } else if (probe.recalled?.includes(true) || probe.evidence?.some(isRetained)) {
      failures.push(
        `the probe ${quoted(probe.question)} (expected ${quoted(probe.expected)}) is no longer asked.`,
      );
    }
  }
  const oldRepeats = old.recordings?.length ?? 0;
  if (repeats.length < oldRepeats)
    failures.push(`${counted(repeats.length, 'repeat')} ran; the baseline has ${oldRepeats}.`);
  if (old.latencyMs && !now.latencyMs) failures.push('latency can no longer be measured.');
  failures.push(...newFindings({ old, now, repliesVary }, repeats, version));
  return { old, now, recordedAnew, repliesVary, probes, failures };
}
