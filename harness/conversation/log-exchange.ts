import { checkRequest } from '../findings/request-checks.ts';
import type { Message } from '../messages/message.ts';
import type { Reply } from '../providers/provider.ts';
import type { Answer } from './caller.ts';
import type { Cell } from './cell.ts';
import type { LedgerEntry } from './ledger.ts';
import { append, isAside, type Line } from './line.ts';
import { placeholder } from './placeholder.ts';
import type { Prepared } from './run-strategy.ts';
import { compactedView, compactionThreshold, serverView } from './server-view.ts';
import { type OpenCall, toCall } from './to-call.ts';

/** A main request with its outcome. */
export interface Exchange {
  readonly call: number;
  /** What the model saw. */
  readonly seen: readonly Message[];
  /** Missing where nothing was asked or the provider refused. */
  readonly reply: Reply | undefined;
  readonly entry: LedgerEntry;
  /** With the strategy's calls. */
  readonly latencyMs: number | undefined;
  /** The strategy's calls alone, which are real even where the reply is scripted. */
  readonly strategyLatencyMs: number;
  /** The model saw less than `seen`, and we cannot tell what. */
  readonly obscured: boolean;
}

function replyMessage(cell: Cell, id: string, reply: Reply | undefined): Message {
  if (!reply) return { id, role: 'assistant', content: placeholder(cell.plan.replyTokens) };
  const { content, toolCalls, native } = reply;
  return {
    id,
    role: 'assistant',
    content,
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(native && { native }),
  };
}

/** A server-side compaction is a call of its own, which reads the request as it was before. */
function logCompaction(cell: Cell, line: Line, messages: readonly Message[], answer: Answer): OpenCall {
  const request = cell.lane.pass(messages, { toolTokens: cell.toolTokens, now: line.now, advance: false });
  const usage = answer.reply?.compactionUsage;
  const facts = { purpose: 'strategy', model: cell.model, request, answer, reply: undefined, usage } as const;
  return { ...toCall(line, { ...facts, outputTokens: 0 }), latencyMs: undefined, firstTokenMs: undefined };
}

/** Logs a main request and adds its reply to the line: the model's, the script's, or a placeholder. */
export function logExchange(
  cell: Cell,
  line: Line,
  prepared: Prepared,
  answer: Answer,
  scripted?: Message,
): Exchange {
  const { ledger, model, toolTokens } = cell;
  const { turn, now } = line;
  const aside = isAside(line);
  const { reply } = answer;
  const message = scripted ?? replyMessage(cell, `reply.${turn}.${cell.calls.length}`, reply);

  const view = serverView(cell, line, prepared.messages, prepared.server, reply);
  const compaction = reply?.native?.compaction;
  const overhead = reply?.compactionUsage && logCompaction(cell, line, view.messages, answer);
  const seen = compaction ? compactedView(cell, line, view.messages, message.id, compaction) : view.messages;
  if (overhead) cell.calls.push({ ...overhead, reply: cell.compactions.get(message.id)?.index });

  const request = cell.lane.pass(seen, { toolTokens, now, advance: !aside });
  if (!aside) ledger.noteRequest(turn, request.came, request.went);
  const origin = scripted ? 'script' : reply ? 'model' : 'placeholder';
  const entry = ledger.add(message, { turn, origin, aside });
  const outputTokens = entry.tokens - cell.countTokens({ role: 'assistant', content: '' });
  const call = toCall(line, {
    purpose: 'reply',
    model,
    request,
    answer,
    reply: entry,
    usage: reply?.usage,
    outputTokens,
  });

  const { cleared } = view;
  const serverActed = Boolean(compaction || cleared?.toolUses || cleared?.thinkingTurns);
  const serverCut = compaction || (serverActed && (request.went.length > 0 || !cell.fired));
  cell.fired ||= serverActed || prepared.firedAtTokens !== undefined;
  call.fixedTokens = Math.min(request.tokens, request.preambleTokens + (line.question?.tokens ?? 0));
  call.brokePrefixAt = request.broke?.index;
  call.firedAtTokens = prepared.firedAtTokens ?? (serverCut ? prepared.tokens + toolTokens : undefined);
  call.strategyMs = prepared.strategyMs;
  if (cleared) {
    call.clearedToolUses = cleared.toolUses;
    call.clearedThinkingTurns = cleared.thinkingTurns;
    call.clearedInputTokens = cleared.inputTokens;
  } else if (request.clearedResults > 0) {
    call.clearedToolUses = request.clearedResults;
    call.clearedInputTokens = request.clearedTokens;
  }
  const index = cell.calls.push(call) - 1;

  const threshold = compactionThreshold(prepared.server);
  const unseenCompaction = !reply && threshold !== undefined && request.tokens > threshold;
  if (unseenCompaction) {
    cell.unmeasured ??= `server-side compaction cannot be estimated, and unsent turn ${turn} passes its threshold of ${threshold} tokens`;
  }
  const truncated = checkRequest(cell, line, prepared, call, answer.failure);

  line.sent = prepared.messages;
  line.sentTokens = prepared.tokens;
  line.lastInputTokens = call.inputTokens;
  line.fresh = [];
  if (answer.failure) line.broken = { turn, reason: answer.failure.message };
  append(line, entry);
  const latencyMs = reply && prepared.latencyMs + answer.latencyMs;
  const obscured = truncated || unseenCompaction;
  return { call: index, seen, reply, entry, latencyMs, strategyLatencyMs: prepared.latencyMs, obscured };
}
