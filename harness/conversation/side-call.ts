import type { Message, MessageDraft } from '../messages/message.ts';
import type { Model } from '../providers/model.ts';
import { toRanges } from '../results/requests.ts';
import { adopt } from './adopt.ts';
import type { Answer, Question } from './caller.ts';
import type { Cell } from './cell.ts';
import { isAside, type Line } from './line.ts';
import { sidePlaceholder } from './placeholder.ts';
import { RequestLane } from './request-lane.ts';
import { toCall } from './to-call.ts';

/** A strategy's or judge's call, once it has ended. */
export interface SideCall {
  readonly key: string;
  readonly purpose: 'strategy' | 'judge';
  readonly model: Model;
  readonly messages: readonly Message[];
  readonly answer: Answer;
  /** The reply, or a placeholder for one that was not asked for. */
  readonly text: string;
}

export interface SideQuestion extends Pick<Question, 'model' | 'tolerates' | 'accepts'> {
  readonly purpose: SideCall['purpose'];
  readonly messages: readonly MessageDraft[];
  readonly maxOutputTokens?: number;
}

export function adoptSideMessages(cell: Cell, line: Line, drafts: readonly MessageDraft[]): Message[] {
  const facts = { turn: line.turn, origin: 'side', aside: isAside(line) } as const;
  return drafts.map((draft, place) => adopt(cell.ledger, draft, place, facts).message);
}

export async function askOnTheSide(cell: Cell, line: Line, question: SideQuestion): Promise<SideCall> {
  const { model, purpose, maxOutputTokens } = question;
  const messages = adoptSideMessages(cell, line, question.messages);
  const request = cell.caller.request(model, purpose, messages, { tools: [], maxOutputTokens });
  const estimate = { input: cell.countTokens(messages), output: maxOutputTokens ?? cell.plan.replyTokens };
  const asked = cell.caller.ask(line, { ...question, request, estimate });
  const answer = await asked.answer;
  const text =
    answer.source === 'estimate' ? sidePlaceholder(estimate.output) : (answer.reply?.content ?? '');
  return { key: asked.key, purpose, model, messages, answer, text };
}

export function logSideCall(
  cell: Cell,
  line: Line,
  { key, purpose, model, messages, answer, text }: SideCall,
): void {
  const aside = isAside(line);
  const counted = purpose === 'strategy' ? cell.strategyCalls.get(key) : undefined;
  if (counted) {
    if (!aside) counted.aside = undefined;
    return;
  }

  const name = `${purpose} ${model.name}`;
  const lane = cell.sideLanes.get(name) ?? new RequestLane(cell.ledger, model.cache);
  cell.sideLanes.set(name, lane);
  const request = lane.pass(messages, { toolTokens: 0, now: line.now, advance: !aside });
  const [reply] = answer.failure ? [] : adoptSideMessages(cell, line, [{ role: 'assistant', content: text }]);
  const call = toCall(line, {
    purpose,
    model,
    request,
    answer,
    reply: reply && cell.ledger.of(reply),
    usage: answer.reply?.usage,
    outputTokens: cell.countTokens(text),
  });
  call.request = { keep: 0, add: toRanges(messages.map((message) => cell.ledger.of(message).index)) };
  if (model.name !== cell.model.name) call.model = model.name;
  if (answer.failure) {
    call.inputTokens = call.outputTokens = call.costUsd = call.uncachedCostUsd = undefined;
    call.utilisationPct = call.estimated = undefined;
  }
  cell.calls.push(call);
  if (purpose === 'strategy') cell.strategyCalls.set(key, call);
}
