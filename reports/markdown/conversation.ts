import { textOf } from '../../harness/messages/message.ts';
import type { Call, Conversation, Entry, ProbeResult, TurnResult } from '../../harness/results/results.ts';
import { usageOf } from '../analysis/totals.ts';
import { Usage } from '../analysis/usage.ts';
import { counted, dollars, duration, whole } from '../text/figures.ts';
import { placeholdersOf } from '../text/placeholders.ts';
import { quoted } from '../text/plain.ts';
import { blocks, inline, list, quote } from './syntax.ts';

const TEXT_LIMIT = 4000;
/** An agent's turn can have thousands of calls, and would then take the room of all its conversation. */
const CALLS_SHOWN = 30;

function tokens(usage: Usage): string {
  const overhead = usage.overhead ? `, ${whole(usage.overhead)} for the strategy's calls` : '';
  const cost = usage.costUsd === undefined ? '' : `; ${dollars(usage.costUsd)}`;
  return `${whole(usage.input)} tokens in, ${whole(usage.output)} out${overhead}${cost}`;
}

/** Asides interrupt a turn, so several results can share its number. */
function placeOf({ turn, aside }: { readonly turn: number; readonly aside?: true }): number {
  return aside ? -turn : turn;
}

function summaryOf({ message, origin, covers }: Entry): string | undefined {
  const compaction = message.native?.compaction;
  if (compaction && origin === 'model') return compaction.summary ?? '(encrypted by the provider)';
  if (origin !== 'strategy' || !(covers || message.meta?.summary)) return undefined;
  return message.content;
}

function requestLines(call: Call, describeEntry: (entry: number) => string): string[] {
  const facts = [
    `${counted(call.messages, 'message')} (${whole(call.userMessages)} from the user)`,
    call.inputTokens !== undefined && `${whole(call.inputTokens)} tokens in`,
    call.outputTokens !== undefined && `${whole(call.outputTokens)} out`,
    call.utilisationPct !== undefined && `${call.utilisationPct.toFixed(1)}% of the window`,
    call.latencyMs !== undefined && duration(call.latencyMs),
  ];
  const source = { live: 'live', replay: 'replayed', estimate: 'estimated' }[call.source];
  const guessed = call.estimated && call.source !== 'estimate' ? ', tokens estimated' : '';
  const title =
    call.purpose === 'reply' ? 'Request' : `Strategy call${call.model ? ` to ${call.model}` : ''}`;
  const cleared = call.clearedInputTokens ? ` (${counted(call.clearedInputTokens, 'token')})` : '';
  return [
    `${title}: ${facts.filter(Boolean).join(', ')} (${source}${guessed}).`,
    call.firedAtTokens !== undefined && `The strategy fired at ${counted(call.firedAtTokens, 'token')}.`,
    Boolean(call.clearedToolUses) &&
      `Cleared ${counted(call.clearedToolUses as number, 'tool use')}${cleared}.`,
    call.brokePrefixAt !== undefined && `First rewritten message: ${describeEntry(call.brokePrefixAt)}.`,
    call.failure !== undefined && `Failed: ${quoted(call.failure, 300)}.`,
  ].filter((line) => line !== false);
}

function probeLine({ expected, recalled, evidence, lostAtTurn, cause }: ProbeResult): string {
  const facts = [
    recalled === undefined ? 'not asked' : recalled ? 'recalled' : 'not recalled',
    evidence && `evidence ${evidence}${lostAtTurn === undefined ? '' : `, missing from turn ${lostAtTurn}`}`,
    cause && `cause: ${cause}`,
  ];
  return `Expected ${quoted(expected)}: ${facts.filter(Boolean).join('; ')}.`;
}

/** The title and totals of a conversation. */
export function conversationHead(conversation: Conversation): string {
  const { scenario, model, strategy, repeat, outcome, turns } = conversation;
  const title = `### ${inline(`${scenario}: ${strategy} on ${model}${repeat > 1 ? `, repeat ${repeat}` : ''}`)}`;
  if (outcome.kind === 'not-applicable') return blocks(title, inline(`Not applicable: ${outcome.reason}`));
  const usage = usageOf([conversation]);
  const times = turns.flatMap(({ latencyMs }) => latencyMs ?? []);
  const peak =
    usage.peakUtilisationPct === undefined ? '' : ` (${usage.peakUtilisationPct.toFixed(1)}% of the window)`;
  const hidden = turns.filter((turn) => turn.hidden).length;
  const lines = [
    usage.billedCalls > 0 &&
      `Total: ${tokens(usage)}. Largest request: ${counted(usage.peakInput, 'token')}${peak}.`,
    times.length > 0 && `Time waited: ${duration(times.reduce((sum, ms) => sum + ms, 0))}.`,
    hidden > 0 && `Counted but not shown: ${counted(hidden, 'turn')}.`,
    outcome.kind === 'error' && `Ended by an error (${outcome.cause}) at turn ${outcome.turn}.`,
  ];
  return blocks(title, list(lines.filter((line) => line !== false)));
}

/** Each with its calls, and the usage up to its end. */
function* shownTurns(
  turns: readonly TurnResult[],
  calls: readonly Call[],
): Generator<{ turn: TurnResult; own: readonly Call[]; running: Usage }> {
  const running = new Usage();
  for (let place = 0; place < turns.length; place++) {
    const turn = turns[place] as TurnResult;
    const end = turns.at(place + 1)?.firstCall ?? calls.length;
    for (let at = turn.firstCall; at < end; at++) if (!calls[at]?.aside) running.add(calls[at] as Call);
    if (!turn.hidden) yield { turn, own: calls.slice(turn.firstCall, end), running };
  }
}

/** A block for each shown turn, made only when it is asked for. */
export function* turnBlocks({ entries, calls, turns, probes }: Conversation): Generator<string> {
  const summaries = Map.groupBy(
    [...entries.keys()].filter((index) => summaryOf(entries[index] as Entry) !== undefined),
    (index) => placeOf(entries[index] as Entry),
  );
  const placeholders = placeholdersOf({ entries, calls });
  const probesByCall = Map.groupBy(probes, ({ call }) => call);
  let hiddenTurns: Set<number> | undefined;
  const describeEntry = (index: number): string => {
    const entry = entries[index] as Entry;
    hiddenTurns ??= new Set(turns.filter(({ hidden }) => hidden).map(placeOf));
    const isQuiet = hiddenTurns.has(placeOf(entry)) || placeholders.has(index);
    const text = isQuiet ? '' : `, ${quoted(textOf(entry.message), 60)}`;
    return `${summaryOf(entry) === undefined ? `the ${entry.message.role} message` : 'the summary'} of turn ${entry.turn}${text}`;
  };
  const said = (label: string, index = -1, read?: (entry: Entry) => string | undefined): string => {
    const entry = entries[index];
    if (!entry) return '';
    if (placeholders.has(index)) return blocks(`*${label}: a placeholder, as no model was asked.*`);
    const scripted = entry.origin === 'script' && entry.message.role === 'assistant' ? ' (scripted)' : '';
    return blocks(`**${label}${scripted}**`, quote(read?.(entry) ?? textOf(entry.message), TEXT_LIMIT));
  };

  for (const { turn, own, running } of shownTurns(turns, calls)) {
    const written = summaries.get(placeOf(turn)) ?? [];
    summaries.delete(placeOf(turn));
    const shown = own.slice(0, CALLS_SHOWN);
    const lines = [
      ...shown.flatMap((_, offset) => probesByCall.get(turn.firstCall + offset) ?? []).map(probeLine),
      ...shown.flatMap((call) => (call.purpose === 'judge' ? [] : requestLines(call, describeEntry))),
      ...(own.length > shown.length
        ? [
            `Cut: all ${whole(own.length)} calls of this turn are in calls.csv, and their probes in probes.csv.`,
          ]
        : []),
      ...(turn.latencyMs === undefined ? [] : [`Time waited: ${duration(turn.latencyMs)}.`]),
      `Running total: ${tokens(running)}.`,
    ];
    yield blocks(`#### Turn ${turn.turn}${turn.aside ? ' (aside)' : ''}`) +
      said('User', turn.question) +
      written.map((index) => said('Summary', index, summaryOf)).join('') +
      said('Reply', turn.reply) +
      blocks(list(lines));
  }
}
