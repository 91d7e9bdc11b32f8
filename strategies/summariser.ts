import { hash } from 'node:crypto';
import type { Message, MessageDraft } from '../harness/messages/message.ts';
import { modelSpecSchema } from '../harness/providers/model-spec.ts';
import type { ModelCall, StrategyEnv } from '../harness/strategy/strategy.ts';
import { isSummary } from './turns.ts';

export const summariserOption = modelSpecSchema
  .optional()
  .describe(
    "The model that writes the summary: an id, settings or a suite model's name. Default: the conversation's.",
  );

function entryOf(message: Message): string {
  if (isSummary(message)) return `Earlier summary: ${message.content}`;
  if (message.role === 'tool') return `Result of ${message.toolName ?? 'the tool'}: ${message.content}`;
  const speaker = message.role === 'user' ? 'User' : 'Assistant';
  const calls = (message.toolCalls ?? []).map(
    ({ name, input }) => `Assistant called ${name} with ${JSON.stringify(input)}`,
  );
  return (message.content === '' ? calls : [`${speaker}: ${message.content}`, ...calls]).join('\n');
}

/** Messages as one text. Unlike the messages themselves, it is valid on any provider without their tools. */
export const transcriptOf = (messages: readonly Message[]): string => messages.map(entryOf).join('\n');

/**
 * The model's text, or nothing if the call failed or came back empty; the loop reports both. A text that the
 * output cap ended is used, as 10xGraph and KeGAL use it.
 */
export async function askSummariser(
  env: StrategyEnv,
  { instruction, request, ...call }: Omit<ModelCall, 'messages'> & { instruction: string; request: string },
): Promise<string | undefined> {
  const messages: MessageDraft[] = [{ role: 'user', content: request }];
  if (instruction !== '') messages.unshift({ role: 'system', content: instruction });
  try {
    return (await env.callModel({ ...call, messages })).text.trim() || undefined;
  } catch {
    return undefined;
  }
}

/** A summary that replaces messages up to `last`. Its id is the same on every run and every fork. */
export function summaryMessage(role: 'user' | 'assistant', content: string, last: Message): Message {
  const id = `summary-${hash('sha256', `${last.id}\n${content}`, 'hex').slice(0, 12)}`;
  return Object.freeze({ id, role, content, meta: Object.freeze({ summary: true }) });
}
