import type { BaseMessage, ToolCall as LangChainCall } from '@langchain/core/messages';
import * as z from 'zod';
import type { Message, ToolCall } from '../../harness/messages/message.ts';
import { edited } from './edited.ts';

export type LangChainMessages = Pick<
  typeof import('@langchain/core/messages'),
  'AIMessage' | 'HumanMessage' | 'SystemMessage' | 'ToolMessage'
>;

export const LANGCHAIN_PACKAGES = 'langchain @langchain/core';

/** Each message's id is its place in `messages`, which is how `originalOf` finds the way back. */
export function toLangChain(messages: readonly Message[], classes: LangChainMessages): BaseMessage[] {
  return messages.map((message, at) => {
    const fields = { id: String(at), content: message.content };
    switch (message.role) {
      case 'system':
        return new classes.SystemMessage(fields);
      case 'user':
        return new classes.HumanMessage(fields);
      case 'assistant': {
        const calls = (message.toolCalls ?? []).map(
          ({ id, name, input }): LangChainCall => ({ name, args: input as object, id, type: 'tool_call' }),
        );
        // createAgent names its replies so, and the name reaches the summariser.
        return new classes.AIMessage({ ...fields, name: 'model', tool_calls: calls });
      }
      default:
        return new classes.ToolMessage({
          ...fields,
          tool_call_id: message.toolCallId ?? '',
          name: message.toolName,
          response_metadata: message.meta?.cleared ? { context_editing: { cleared: true } } : {},
        });
    }
  });
}

export const originalOf = (message: BaseMessage, sent: readonly Message[]): Message =>
  sent[Number(message.id)] as Message;

/** Our message for one that LangChain gave back: the same object unless LangChain changed it. */
export function fromLangChain(message: BaseMessage, original: Message): Message {
  const calls = (message as { tool_calls?: LangChainCall[] }).tool_calls ?? [];
  const toolCalls = calls.map(({ args }, at): ToolCall => {
    const call = original.toolCalls?.[at] as ToolCall;
    return JSON.stringify(args) === JSON.stringify(call.input) ? call : { ...call, input: args };
  });
  return edited(original, { content: message.content as string, toolCalls });
}

const size = (
  least: number,
): z.ZodObject<Record<'fraction' | 'tokens' | 'messages', z.ZodOptional<z.ZodNumber>>> =>
  z.strictObject({
    fraction: (least > 0 ? z.number().gt(0) : z.number().min(0)).max(1).optional(),
    tokens: z.int().min(least).optional(),
    messages: z.int().min(least).optional(),
  });

const condition = size(1).refine(
  (given) => Object.keys(given).length > 0,
  'set tokens, messages or fraction',
);

export const triggerSchema = z
  .union([condition, z.array(condition).min(1)])
  .describe('Fires when all of tokens, messages and fraction that are set are reached; a list means any.');
export const keepSchema = size(0).refine(
  (given) => Object.keys(given).length === 1,
  'set exactly one of tokens, messages and fraction',
);

/** A fraction is one of the model's window. */
export const usesFraction = (sizes: {
  trigger?: z.output<typeof triggerSchema>;
  keep?: z.output<typeof keepSchema>;
}): boolean => [sizes.trigger, sizes.keep].flat().some((each) => each?.fraction !== undefined);
