import type { ModelMessage, pruneMessages, ToolResultPart } from 'ai';
import * as z from 'zod';
import type { Message, ToolCall } from '../../harness/messages/message.ts';
import { defineBuiltIn } from '../built-in.ts';
import { edited, splitPrompt } from './edited.ts';
import { importPeer } from './peer.ts';

/** pruneMessages copies messages but not their parts, and keeps keys that it does not know. */
type Traced<T, Origin> = T & { readonly origin: Origin };

function toModelMessages(messages: readonly Message[]): Traced<ModelMessage, Message>[] {
  const converted: Traced<ModelMessage, Message>[] = [];
  for (const origin of messages) {
    const { role, content, native, toolCalls = [] } = origin;
    if (role === 'tool') {
      const part: Traced<ToolResultPart, Message> = {
        type: 'tool-result',
        toolCallId: origin.toolCallId ?? '',
        toolName: origin.toolName ?? '',
        output: { type: 'text', value: content },
        origin,
      };
      // The SDK holds a round's results in one message, and `before-last-N-messages` counts it so.
      const previous = converted.at(-1);
      if (previous?.role === 'tool') previous.content.push(part);
      else converted.push({ role, content: [part], origin });
    } else if (role === 'assistant') {
      const parts = [
        ...(native?.reasoning === undefined ? [] : [{ type: 'reasoning', text: native.reasoning } as const]),
        ...(content === '' ? [] : [{ type: 'text', text: content } as const]),
        ...toolCalls.map(
          (call) =>
            ({
              type: 'tool-call',
              toolCallId: call.id,
              toolName: call.name,
              input: call.input,
              origin: call,
            }) as const,
        ),
      ];
      converted.push({ role, content: parts, origin });
    } else converted.push({ role, content, origin });
  }
  return converted;
}

function fromModelMessage({ role, content, origin }: Traced<ModelMessage, Message>): Message[] {
  if (role === 'tool') return (content as Traced<ToolResultPart, Message>[]).map((part) => part.origin);
  if (role !== 'assistant' || typeof content === 'string') return [origin];
  const calls = content.filter((part) => part.type === 'tool-call');
  const toolCalls = calls.map((part) => (part as Traced<typeof part, ToolCall>).origin);
  const message = edited(origin, { content: origin.content, toolCalls });
  if (message.native?.reasoning === undefined || content.some((part) => part.type === 'reasoning'))
    return [message];
  const { native: _, ...withoutReasoning } = message;
  return [withoutReasoning];
}

const reach = z
  .string()
  .regex(
    /^(all|before-last-message|before-last-\d+-messages)$/,
    'write all, before-last-message or before-last-N-messages',
  );

export const aiSdkPrune = defineBuiltIn({
  use: 'ai-sdk-prune',
  description: "Runs the AI SDK's pruneMessages on the whole history.",
  options: z.strictObject({
    reasoning: z
      .enum(['all', 'before-last-message', 'none'])
      .default('none')
      .describe('The reasoning to remove.'),
    toolCalls: z
      .union([
        z.literal('none'),
        reach,
        z.array(z.strictObject({ type: reach, tools: z.array(z.string()).optional() })),
      ])
      .default('none')
      .describe('The tool calls to remove, with their results.'),
    emptyMessages: z
      .enum(['keep', 'remove'])
      .default('remove')
      .describe('What to do with a message left empty.'),
  }),
  async create(options, site) {
    const sdk = await importPeer(() => import('ai'), 'ai', site);
    const settings = options as Omit<Parameters<typeof pruneMessages>[0], 'messages'>;
    return {
      rebuilds: true,
      run(_, { history }) {
        const [prompt, rest] = splitPrompt(history);
        const pruned = sdk.pruneMessages({ ...settings, messages: toModelMessages(rest) });
        return [...prompt, ...(pruned as Traced<ModelMessage, Message>[]).flatMap(fromModelMessage)];
      },
    };
  },
});
