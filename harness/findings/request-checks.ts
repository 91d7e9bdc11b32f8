import type { Cell } from '../conversation/cell.ts';
import type { Line } from '../conversation/line.ts';
import type { Prepared } from '../conversation/run-strategy.ts';
import type { Message } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { Failure } from '../providers/provider.ts';
import type { Call } from '../results/results.ts';
import { findPairFaults } from './tool-pairs.ts';

/** A strategy may wrap a message or merge it into another, so its text is enough. */
const holds = (sent: readonly Message[], { content }: Message): boolean =>
  sent.some((each) => each.content.includes(content.trim()));

function checkSystemPrompt({ findings }: Cell, { history, turn }: Line, sent: readonly Message[]): void {
  const [system] = history;
  if (system?.role !== 'system' || sent[0] === system || holds(sent, system)) return;
  findings.add('system-prompt-lost', turn, 'the request does not hold the system prompt');
}

function checkCurrentTurn(
  { findings }: Cell,
  { history, question, turn }: Line,
  sent: readonly Message[],
): void {
  const asked = question?.message;
  if (asked && sent.lastIndexOf(asked) === -1 && !holds(sent, asked)) {
    findings.add('question-lost', turn, 'the request does not hold the question being answered', asked.id);
  }
  for (let at = history.length - 1; history[at]?.role === 'tool'; at--) {
    const result = history[at] as Message;
    // A cleared result is still answered; that it lost its text shows in retention.
    if (sent.findLast(({ id }) => id === result.id) || holds(sent, result)) continue;
    const detail = `the request does not hold the fresh result of ${result.toolName ?? 'a tool'} (id ${result.toolCallId})`;
    findings.add('question-lost', turn, detail, result.id);
  }
}

function checkSize(cell: Cell, turn: number, tokens: number, call: Call, failure: Failure | undefined): void {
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
  } else if (model.contextWindow && input > model.contextWindow) {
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
  checkSize(cell, line.turn, tokens + cell.toolTokens, call, failure);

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
