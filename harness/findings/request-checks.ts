import type { Cell } from '../conversation/cell.ts';
import { foldedText, type Ledger } from '../conversation/ledger.ts';
import type { Line } from '../conversation/line.ts';
import type { Prepared } from '../conversation/run-strategy.ts';
import type { Message } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { Failure } from '../providers/provider.ts';
import type { Call } from '../results/results.ts';
import { fold } from '../scoring/text-match.ts';
import { findPairFaults } from './tool-pairs.ts';

/** A strategy may wrap a message, respace it or merge it into another, so its text is enough. */
function holds(ledger: Ledger, sent: readonly Message[], message: Message): boolean {
  const wanted = foldedText(ledger.of(message));
  const contentOf = (each: Message): string =>
    each.toolCalls ? fold(each.content) : foldedText(ledger.of(each));
  return sent.some((each) => contentOf(each).includes(wanted));
}

const isMade = (ledger: Ledger, message: Message): boolean => ledger.of(message).origin === 'strategy';

/** Leaves out the turns that have been answered, where the same words are another question. */
function unanswered(ledger: Ledger, sent: readonly Message[]): Message[] {
  const answer = sent.findLastIndex(({ role, toolCalls }) => role === 'assistant' && !toolCalls?.length);
  return sent.filter((message, at) => at > answer || isMade(ledger, message));
}

function checkSystemPrompt(
  { findings, ledger }: Cell,
  { history, turn }: Line,
  sent: readonly Message[],
): void {
  const [system] = history;
  if (system?.role !== 'system' || sent[0] === system || holds(ledger, sent, system)) return;
  findings.add('system-prompt-lost', turn, 'the request does not hold the system prompt');
}

function checkCurrentTurn(
  { findings, ledger }: Cell,
  { history, question, turn }: Line,
  sent: readonly Message[],
): void {
  const asked = question?.message;
  if (asked && sent.lastIndexOf(asked) === -1 && !holds(ledger, unanswered(ledger, sent), asked)) {
    findings.add('question-lost', turn, 'the request does not hold the question being answered', asked.id);
  }
  for (let at = history.length - 1; history[at]?.role === 'tool'; at--) {
    const result = history[at] as Message;
    // A cleared or shortened result is still answered; that it lost its text shows in retention.
    const standsIn = (each: Message): boolean =>
      each.id === result.id || (each.toolCallId === result.toolCallId && isMade(ledger, each));
    if (sent.findLast(standsIn) || holds(ledger, sent, result)) continue;
    const detail = `the request does not hold the fresh result of ${result.toolName ?? 'a tool'} (id ${result.toolCallId})`;
    findings.add('question-lost', turn, detail, result.id);
  }
}

function checkSize(
  cell: Cell,
  { turn, broken }: Line,
  tokens: number,
  call: Call,
  failure: Failure | undefined,
): void {
  const { findings, model, strategy } = cell;
  const budget = strategy.kind === 'function' ? strategy.maxTokens : undefined;
  if (budget !== undefined && tokens > budget) {
    findings.add(
      'over-budget',
      turn,
      `the request holds ${tokens} tokens, and does not fit the budget of ${budget}`,
    );
  }
  const input = call.inputTokens ?? 0;
  if (failure?.reason === 'overflow') {
    findings.add(
      'over-window',
      turn,
      `the provider refused about ${input} tokens: ${failure.message}`,
      'refused',
    );
  } else if (!broken && model.contextWindow && input > model.contextWindow) {
    findings.add(
      'over-window',
      turn,
      `the request holds ${input} tokens, and the window is ${model.contextWindow}`,
    );
  }
  if (failure?.reason === 'rejected') findings.add('request-rejected', turn, failure.message);
}

/** Checks a main request before the line moves on to it. Returns whether the server cut it. */
export function checkRequest(
  cell: Cell,
  line: Line,
  prepared: Prepared,
  call: Call,
  failure?: Failure,
): boolean {
  const { messages, tokens, server } = prepared;
  for (const { kind, detail, subject } of findPairFaults(messages, sharedPrefix(line.sent, messages))) {
    cell.findings.add(kind, line.turn, detail, subject);
  }
  // An agent is held to the prompt that it began with, which need not be the scenario's.
  if (cell.strategy.kind === 'function') checkSystemPrompt(cell, line, messages);
  checkCurrentTurn(cell, line, messages);
  checkSize(cell, line, tokens + cell.toolTokens, call, failure);

  if (!cell.selfHosted || server || call.estimated) return false;
  const truncated = cell.truncation.isCut({ counted: call.countedTokens, reported: call.inputTokens ?? 0 });
  if (truncated) {
    const detail = `the server read ${call.inputTokens} tokens of about ${call.countedTokens}, so it cut the prompt. Raise its context size (Ollama: OLLAMA_CONTEXT_LENGTH or num_ctx; llama.cpp: --ctx-size) and run with --record --refresh.`;
    cell.findings.add('server-truncated', line.turn, detail);
  }
  return truncated;
}

/** Whether a 400 is the messages' doing. Any other, such as for a bad setting, is an error and not stored. */
export function earnsRejection(cell: Cell, messages: readonly Message[]): boolean {
  const last = messages.at(-1)?.role;
  const isBlank = (message: Message): boolean =>
    message.role !== 'tool' &&
    !message.toolCalls &&
    message.content.trim() === '' &&
    cell.ledger.find(message)?.origin === 'strategy';
  return (
    (last !== 'user' && last !== 'tool') ||
    findPairFaults(messages).length > 0 ||
    cell.findings.has('reasoning-damaged') ||
    messages.some(isBlank)
  );
}
