import type { LedgerEntry } from '../context/ledger.ts';
import type { Trace, TracedAnswer, TracedRequest } from '../play/trace.ts';
import type { Cause, EvidenceState, ProbeResult } from '../results/results.ts';
import type { Probe, Scenario, StepProbe, Turn } from '../scenario/scenario.ts';
import { isRefusalInWords } from '../scoring/refusal.ts';
import { forbiddenCall, scoreAnswer, type Verdict } from '../scoring/score-answer.ts';
import { actedOn } from './bill.ts';
import { type Asked, findPieces, judgePiece, type Retention, type Script, worstOf } from './evidence.ts';
import type { Checked } from './findings.ts';
import { indexMentions, lookUp } from './mentions.ts';
import { indexNeeds, judgeNeed, judgeNextStep, type NeedIndex } from './steps.ts';
import { type Timeline, timelineOf } from './timeline.ts';

export interface Probing extends Pick<Checked, 'obstacles'> {
  readonly scenario: Scenario;
  readonly trace: Trace;
  /** What it would cost to fetch these results again at that request. */
  readonly refetchCost: (call: number, results: readonly LedgerEntry[]) => number | undefined;
}

interface Scoring extends Probing {
  readonly timeline: Timeline;
  /** The first call on which the strategy acted. */
  readonly firstActed: number;
}

type Recall = Pick<ProbeResult, 'answer' | 'recalled' | 'reason' | 'f1' | 'cause'>;

/** How many of the messages that state a piece of evidence are kept for reports to show. */
const SHOWN_SOURCES = 5;

function askedIn({ trace }: Scoring, call: number): Asked {
  const { turn, reply } = trace.calls[call] as TracedRequest;
  return { call, turn, reply };
}

/** What was sent counts only if the model could read it. */
function retentionOf({ obstacles }: Scoring, pieces: readonly Retention[], { call, turn }: Asked): Retention {
  if (pieces.length === 0) return {};
  const sent = worstOf(pieces);
  const obstacle = obstacles.get(call);
  if (obstacle && obstacle.kind !== 'obscured') {
    const from = obstacle.kind === 'refused' ? obstacle.turn : turn;
    const dropped = sent.evidence === 'lost' ? sent.lostAtTurn : undefined;
    return { evidence: 'lost', lostAtTurn: Math.min(from, dropped ?? turn) };
  }
  return obstacle && sent.evidence !== 'lost' ? { evidence: 'unknown' } : sent;
}

function causeOf(
  recalled: boolean,
  evidence: EvidenceState | undefined,
  { stop }: TracedRequest,
  text: string,
): Cause | undefined {
  if (evidence === 'lost') return recalled ? 'guess' : 'strategy';
  if (recalled) return undefined;
  if (stop === 'cut-off') return 'cut-off';
  if (isRefusalInWords(text)) return 'refused';
  return evidence === 'unknown' ? 'unknown' : 'model';
}

/** Once the provider has refused a request, every later question is missed. */
function refusalOf({ obstacles }: Scoring, call: number): Recall | undefined {
  const obstacle = obstacles.get(call);
  if (obstacle?.kind !== 'refused') return undefined;
  const reason = `the provider refused the request at turn ${obstacle.turn}: ${obstacle.reason}`;
  return { answer: '', recalled: false, reason, cause: 'strategy' };
}

function recallOf(
  scoring: Scoring,
  { calls, text, toolCalls }: TracedAnswer,
  evidence: EvidenceState | undefined,
  score: (text: string) => Verdict,
): Recall {
  const call = calls.at(-1) as number;
  if (text === undefined) return refusalOf(scoring, call) ?? {};
  const request = scoring.trace.calls[call] as TracedRequest;
  if (request.stop === 'refusal') {
    return {
      answer: text,
      recalled: false,
      reason: 'the model refused, or stopped abnormally',
      cause: 'refused',
    };
  }
  const scored = score(text);
  // A model that never got to answer has not kept a rule, such as to make no call.
  const isUnanswered = request.stop === 'cut-off' && text.trim() === '' && !toolCalls.at(-1)?.length;
  const { passed, reason, f1 } = isUnanswered
    ? { ...scored, passed: false, reason: 'the output cap ended the reply before it held any text' }
    : scored;
  return {
    answer: text,
    recalled: passed,
    reason,
    f1,
    cause: causeOf(passed, evidence, request, text),
  };
}

function describe({
  question,
  expected,
  category,
  expect,
  abstention,
}: Probe): Pick<ProbeResult, 'question' | 'expected' | 'category' | 'wanted' | 'abstention'> {
  const wanted = [
    ...(expect.all ?? []).flat(),
    ...(expect.any ?? []),
    ...(expect.f1 ? [expect.f1.answer] : []),
  ];
  return {
    question,
    expected,
    category,
    ...((abstention || expect.abstain) && { abstention: true as const }),
    wanted: wanted.length === 1 && wanted[0] === expected ? undefined : wanted,
  };
}

function scoreProbe(
  scoring: Scoring,
  probe: Probe,
  answer: TracedAnswer,
  judged: Verdict | undefined,
  script: Script,
): ProbeResult {
  const { expect } = probe;
  // A forbidden call is blamed on the request that led to it, not on the last one.
  const culprit = answer.toolCalls.findIndex((calls) => forbiddenCall(expect, calls));
  const asked = askedIn(scoring, answer.calls.at(culprit) as number);
  const pieces = findPieces(probe, script);
  const retention = retentionOf(
    scoring,
    pieces.map((piece) => judgePiece(scoring.timeline, script.mentions, piece, expect, asked)),
    asked,
  );
  // With nothing named or found, as for a sum, the answer may rest on what the strategy took out.
  const untraced =
    !probe.evidence && !expect.abstain && scoring.firstActed <= (answer.calls.at(-1) as number);
  const newest = pieces.map(({ sources }) => sources.at(-1)?.turn ?? 0);
  return {
    turn: asked.turn,
    ...describe(probe),
    call: asked.call,
    ...retention,
    evidenceEntries: [
      ...new Set(pieces.flatMap(({ sources }) => sources.slice(-SHOWN_SOURCES).map(({ index }) => index))),
    ],
    distance: pieces.length > 0 ? asked.turn - Math.min(...newest) : undefined,
    ...recallOf(scoring, answer, retention.evidence ?? (untraced ? 'unknown' : undefined), (text) =>
      scoreAnswer(expect, { text, toolCalls: answer.toolCalls.flat() }, judged),
    ),
  };
}

/** Retention is judged on the step's own request. Its cause goes by the fork's, which is the one that the model answered. */
function scoreStep(
  scoring: Scoring,
  index: NeedIndex,
  probe: StepProbe,
  call: number,
  answer: TracedAnswer | undefined,
): ProbeResult {
  const { timeline, scenario } = scoring;
  const asked = askedIn(scoring, call);
  const needs = probe.needs.map((need) => judgeNeed(timeline, index, need, asked));
  const lost = needs.filter(({ evidence }) => evidence === 'lost');
  const results = new Set(lost.filter(({ need }) => need.from === 'tool').map(({ source }) => source));
  const result: ProbeResult = {
    turn: asked.turn,
    ...describe(probe),
    ...(lost.length > 0 && { wanted: lost.map(({ need }) => need.text) }),
    call,
    ...retentionOf(scoring, needs, asked),
    evidenceEntries: [...new Set([...lost, ...needs].map(({ source }) => source.index))].slice(
      0,
      SHOWN_SOURCES,
    ),
    distance: asked.turn - needs.reduce((oldest, { source }) => Math.min(oldest, source.turn), asked.turn),
    lostFrom: lost.length === 0 ? undefined : lost.some(({ need }) => need.from === 'user') ? 'user' : 'tool',
    refetchCostUsd: results.size > 0 ? scoring.refetchCost(call, [...results]) : undefined,
  };
  if (!answer) return { ...result, ...refusalOf(scoring, call) };

  const onFork = askedIn(scoring, answer.calls.at(-1) as number);
  const { evidence } = retentionOf(
    scoring,
    probe.needs.map((need) => judgeNeed(timeline, index, need, onFork)),
    onFork,
  );
  const toolCalls = answer.toolCalls.flat();
  const logged = timeline.entries[asked.reply] as LedgerEntry;
  const recall = recallOf(scoring, answer, evidence, (text) =>
    scenario.steps?.score === 'next-step'
      ? judgeNextStep(timeline, scenario, probe, { call: onFork.call, calls: toolCalls, logged })
      : scoreAnswer(probe.expect, { text, toolCalls }, answer.verdicts[0]),
  );
  return { ...result, ...recall };
}

function stepResults(scoring: Scoring): ProbeResult[] {
  const { scenario, trace } = scoring;
  const { steps } = scenario;
  if (!steps) return [];
  const index = indexNeeds(steps, trace.entries);
  const answers = new Map(trace.turns.map(({ step, answer }) => [step, answer]));
  return trace.calls.flatMap(({ kind, reply = -1, aside }, call) => {
    const id = kind === 'request' && !aside ? trace.entries[reply]?.message.id : undefined;
    const probe = id === undefined ? undefined : steps.byReply[id];
    return probe ? scoreStep(scoring, index, probe, call, answers.get(id)) : [];
  });
}

/** The scripted messages that probes name as their evidence. */
function evidenceById({ turns }: Scenario, entries: readonly LedgerEntry[]): Map<string, LedgerEntry> {
  const named = new Set<string>();
  for (const { probes } of turns) {
    for (const { evidence = [] } of probes)
      for (const ref of evidence) if ('message' in ref) named.add(ref.message);
  }
  const found = entries.filter(({ origin, message }) => origin === 'script' && named.has(message.id));
  return new Map(found.map((entry) => [entry.message.id, entry]));
}

function turnResults(scoring: Scoring): ProbeResult[] {
  const { scenario, trace } = scoring;
  if (trace.turns.every(({ answer }) => !answer)) return [];
  const mentions = indexMentions(scenario, trace.entries);
  const inTurn = lookUp(mentions.said, ({ turn }) => [turn]);
  const withId = evidenceById(scenario, trace.entries);
  /** By entry: whether it is a scripted message of the history so far. */
  const inHistory = new Uint8Array(trace.entries.length).fill(1, 0, scenario.system ? 1 : 0);
  const isInHistory = ({ index }: LedgerEntry): boolean => inHistory[index] === 1;
  const results: ProbeResult[] = [];
  for (const turn of trace.turns) {
    for (const index of turn.added) if (trace.entries[index]?.origin === 'script') inHistory[index] = 1;
    const { answer } = turn;
    if (answer && turn.step === undefined) {
      const { question } = trace.calls[answer.calls.at(-1) as number] as TracedRequest;
      const script: Script = {
        mentions,
        isEarlier: (entry) => isInHistory(entry) && entry.index !== question,
        named: (ref) =>
          'turn' in ref ? inTurn(ref.turn).filter(isInHistory) : [withId.get(ref.message) ?? []].flat(),
      };
      for (const [at, probe] of (scenario.turns[turn.place] as Turn).probes.entries()) {
        results.push(scoreProbe(scoring, probe, answer, answer.verdicts[at], script));
      }
    }
    if (turn.aside) for (const index of turn.added) inHistory[index] = 0;
  }
  return results;
}

/** The retention and recall of every probe that the conversation reached, in the order of asking. */
export function scoreProbes(probing: Probing): ProbeResult[] {
  const { trace } = probing;
  const firstActed = trace.calls.findIndex(actedOn);
  const scoring = {
    ...probing,
    timeline: timelineOf(trace),
    firstActed: firstActed === -1 ? trace.calls.length : firstActed,
  };
  return [...turnResults(scoring), ...stepResults(scoring)]
    .sort((a, b) => (a.call ?? 0) - (b.call ?? 0))
    .map((probe) =>
      (trace.calls[probe.call as number] as TracedRequest).untouched
        ? { ...probe, sameAsControl: true }
        : probe,
    );
}
