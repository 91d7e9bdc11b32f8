import type { BaseMessage } from '@langchain/core/messages';
import * as z from 'zod';
import type { Message } from '../../harness/messages/message.ts';
import { defineBuiltIn } from '../built-in.ts';
import { fromLangChain, originalOf, toLangChain } from './langchain-messages.ts';
import { importPeer } from './peer.ts';

const messageType = z.enum(['system', 'human', 'ai', 'tool']);
const messageTypes = z.union([messageType, z.array(messageType).min(1)]);

export const langchainTrim = defineBuiltIn({
  use: 'langchain-trim',
  description: "Runs LangChain.js's trimMessages on the whole history.",
  options: z.strictObject({
    maxTokens: z.int().min(1).describe('The budget for the messages; tool definitions come on top.'),
    strategy: z.enum(['first', 'last']).default('last').describe('Which end to keep.'),
    includeSystem: z.boolean().default(false).describe('Keep the system prompt.'),
    allowPartial: z.boolean().default(false).describe('Keep the lines of a message that still fit.'),
    startOn: messageTypes.optional().describe('The type of message that the kept part must start on.'),
    endOn: messageTypes.optional().describe('The type of message that it must end on.'),
  }),
  async create(options, site) {
    if (options.strategy === 'first' && (options.startOn || options.includeSystem)) {
      throw site.error('LangChain takes startOn and includeSystem only with last. Remove them.', 'strategy');
    }
    const langchain = await importPeer(() => import('@langchain/core/messages'), '@langchain/core', site);
    return {
      rebuilds: true,
      async run(_, { history, countTokens }) {
        const sizes = history.map((message) => countTokens(message));
        const ours = (message: BaseMessage): Message => fromLangChain(message, originalOf(message, history));
        // trimMessages counts a list for each place that it might cut, so the usual case must be cheap.
        const sizeOf = (message: BaseMessage): number => {
          const at = Number(message.id);
          return message.content === history[at]?.content
            ? (sizes[at] as number)
            : countTokens(ours(message));
        };
        const kept = await langchain.trimMessages(toLangChain(history, langchain), {
          ...options,
          tokenCounter: (messages) => messages.reduce((sum, message) => sum + sizeOf(message), 0),
        });
        // It returns a hole in place of a system prompt that does not fit.
        return kept.filter(Boolean).map(ours);
      },
    };
  },
});
