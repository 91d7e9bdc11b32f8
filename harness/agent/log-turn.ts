import { type Exchange, logExchange } from '../conversation/log-exchange.ts';
import { adoptSideMessages, logSideCall } from '../conversation/side-call.ts';
import { addScripted } from '../conversation/turn.ts';
import type { Message } from '../messages/message.ts';
import { countToolTokens } from '../tokens/counter.ts';
import { adoptPrompt, checkPrompt } from './prompt.ts';
import type { SeenCall } from './purpose.ts';
import { promptOf } from './request.ts';
import { type Context, type Taking, takeRequest } from './take-request.ts';
import type { TurnResponder } from './turn-responder.ts';

export interface AgentContext extends Context {
  /** The system prompt of its first main request. */
  prompt: string | undefined;
}

export interface EndedTurn extends Pick<TurnResponder, 'calls' | 'results'> {
  readonly question: Message;
  readonly main: readonly SeenCall[];
  /** What the agent returned; missing if a refused request left it with nothing. */
  readonly reply: string | undefined;
}

/** The results of a main call's tool calls: the scenario's, or those of the agent's own tools. */
function resultsOf(call: SeenCall, id: string, { results, main }: EndedTurn): readonly Message[] {
  if (call.step) return call.step.results;
  const next = main[main.indexOf(call) + 1]?.request.messages ?? [];
  return (call.answer.reply?.toolCalls ?? []).flatMap((toolCall, at) => {
    const result = results.get(toolCall) ?? next.findLast(({ toolCallId }) => toolCallId === toolCall.id);
    return result ? [{ ...result, id: `${id}.${at + 1}` }] : [];
  });
}

/** Logs a turn's calls in the order in which they were made, and gives the requests that the model was to answer. */
export function logTurn(taking: Taking & { readonly context: AgentContext }, turn: EndedTurn): Exchange[] {
  const { cell, line, context } = taking;
  const { request: first } = turn.main[0] as SeenCall;
  if (context.prompt === undefined) adoptPrompt(cell, line, first);
  context.prompt ??= promptOf(first.messages);
  addScripted(cell, line, turn.question);

  const live: Exchange[] = [];
  let sideMs = 0;
  for (const call of turn.calls) {
    const { request, key, model, answer, text, step } = call;
    if (!turn.main.includes(call)) {
      const messages = adoptSideMessages(cell, line, request.messages);
      const side = { key, purpose: 'strategy', model, messages, answer, text } as const;
      logSideCall(cell, line, side);
      // A main request that was refused and then made smaller is not a summary that failed.
      if (!(call.lookedMain && answer.failure)) context.recent = [...context.recent, side];
      if (answer.reply) sideMs += answer.latencyMs;
      continue;
    }
    cell.toolTokens = countToolTokens(request.tools, cell.countTokens);
    checkPrompt(cell, line, request, context.prompt);
    const outgoing = takeRequest(taking, request.messages);
    const prepared = { ...outgoing, server: request.server, latencyMs: 0, strategyMs: undefined };
    const exchange = logExchange(cell, line, prepared, answer, step?.reply);
    for (const result of resultsOf(call, exchange.entry.message.id, turn)) addScripted(cell, line, result);
    if (!step) live.push(exchange);
  }

  const last = live.pop();
  if (!last) return [];
  // The user reads what the agent returned, and waits for every call before it.
  const reply = last.reply && { ...last.reply, content: turn.reply ?? last.reply.content };
  return [
    ...live,
    { ...last, reply, latencyMs: last.latencyMs === undefined ? undefined : last.latencyMs + sideMs },
  ];
}
