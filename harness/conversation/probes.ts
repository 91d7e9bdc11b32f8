import { judgeEvidence } from '../evidence/judge-evidence.ts';
import { findPieces, type Piece } from '../evidence/pieces.ts';
import type { Cause, EvidenceState, ProbeResult } from '../results/results.ts';
import type { Probe } from '../scenario/scenario.ts';
import { forbiddenCall, scoreAnswer, type Verdict } from '../scoring/score-answer.ts';
import { askJudge } from './ask-judge.ts';
import type { Cell } from './cell.ts';
import type { Line } from './line.ts';
import type { Exchange } from './log-exchange.ts';

type Retention = Pick<ProbeResult, 'evidence' | 'lostAtTurn'>;

/** A probe whose retention waits for the conversation's own next request. */
export interface DeferredProbe {
  readonly place: number;
  readonly probe: Probe;
  readonly pieces: readonly Piece[];
}

function retentionOf(
  cell: Cell,
  line: Line,
  probe: Probe,
  pieces: readonly Piece[],
  step: Exchange,
): Retention {
  if (pieces.length === 0) return {};
  const judged = judgeEvidence(cell.ledger, pieces, step.seen, {
    turn: line.turn,
    outdated: probe.expect.none,
  });
  if (line.broken) {
    const dropped = judged.evidence === 'lost' ? judged.lostAtTurn : undefined;
    return { evidence: 'lost', lostAtTurn: Math.min(line.broken.turn, dropped ?? line.turn) };
  }
  return step.obscured && judged.evidence !== 'lost'
    ? { evidence: 'unknown', lostAtTurn: undefined }
    : judged;
}

function causeOf(recalled: boolean, evidence: EvidenceState | undefined, cutOff: boolean): Cause | undefined {
  if (evidence === 'lost') return recalled ? 'guess' : 'strategy';
  if (recalled) return undefined;
  if (cutOff) return 'cut-off';
  return evidence === 'unknown' ? 'unknown' : 'model';
}

async function recallOf(
  cell: Cell,
  line: Line,
  probe: Probe,
  steps: readonly Exchange[],
  evidence: EvidenceState | undefined,
): Promise<Partial<ProbeResult>> {
  if (line.broken) {
    const reason = `the provider refused the request at turn ${line.broken.turn}: ${line.broken.reason}`;
    return { answer: '', recalled: false, reason, cause: 'strategy' };
  }
  const { reply, entry } = steps.at(-1) as Exchange;
  // Asked of a placeholder too, so that a forecast counts the judge's calls.
  const judged: Verdict | undefined = await askJudge(cell, line, probe, (reply ?? entry.message).content);
  if (!reply) return {};
  const toolCalls = steps.flatMap((step) => step.reply?.toolCalls ?? []);
  const { passed, reason, f1 } = scoreAnswer(probe.expect, { text: reply.content, toolCalls }, judged);
  // With nothing named or found, as for a sum, the answer may rest on what the strategy took out.
  const untraced = !probe.evidence && !probe.expect.abstain && cell.fired;
  const cause = causeOf(passed, evidence ?? (untraced ? 'unknown' : undefined), reply.stop === 'cut-off');
  return { answer: reply.content, recalled: passed, reason, f1, cause };
}

/** Scores a turn's probes on the requests that the model was to answer. */
export async function scoreProbes(
  cell: Cell,
  line: Line,
  probes: readonly Probe[],
  steps: readonly Exchange[],
): Promise<DeferredProbe[]> {
  const deferred: DeferredProbe[] = [];
  for (const probe of probes) {
    const { question, expected, category, expect } = probe;
    // A forbidden call is blamed on the request that led to it, not on the last one.
    const step =
      steps.find(({ reply }) => forbiddenCall(expect, reply?.toolCalls ?? [])) ?? (steps.at(-1) as Exchange);
    const pieces = findPieces(cell.ledger, probe, line);
    const retention = retentionOf(cell, line, probe, pieces, step);
    const newest = pieces.map(({ sources }) => sources.at(-1)?.turn ?? 0);
    const place = cell.probes.push({
      turn: line.turn,
      question,
      expected,
      category,
      call: step.call,
      ...retention,
      evidenceEntries: [
        ...new Set(pieces.flatMap(({ sources }) => sources.slice(-5).map(({ index }) => index))),
      ],
      distance: pieces.length > 0 ? line.turn - Math.min(...newest) : undefined,
      ...(await recallOf(cell, line, probe, steps, retention.evidence)),
    });
    if (probe.atNextRequest) deferred.push({ place: place - 1, probe, pieces });
  }
  return deferred;
}

/** The cause stays as the fork showed it, since that is the request that the model answered. */
export function settleDeferred(
  cell: Cell,
  line: Line,
  deferred: readonly DeferredProbe[],
  step: Exchange,
): void {
  for (const { place, probe, pieces } of deferred) {
    cell.probes[place] = {
      ...(cell.probes[place] as ProbeResult),
      ...retentionOf(cell, line, probe, pieces, step),
    };
  }
}
