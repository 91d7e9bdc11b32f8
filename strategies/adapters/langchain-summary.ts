import type { BaseMessage } from '@langchain/core/messages';
import * as z from 'zod';
import type { Message } from '../../harness/messages/message.ts';
import { defineBuiltIn } from '../built-in.ts';
import { summariserOption, summaryMessage } from '../summariser.ts';
import { splitPrompt } from './edited.ts';
import {
  keepSchema,
  LANGCHAIN_PACKAGES,
  originalOf,
  toLangChain,
  triggerSchema,
  usesFraction,
} from './langchain-messages.ts';
import { importPeer } from './peer.ts';

/** The part of the hook's contract that the middleware uses. */
type BeforeModel = (
  state: { messages: BaseMessage[] },
  runtime: { context: object },
) => Promise<{ messages: BaseMessage[] } | undefined>;

export const langchainSummary = defineBuiltIn({
  use: 'langchain-summary',
  description: "Runs LangChain.js's summarizationMiddleware.",
  options: z.strictObject({
    model: summariserOption,
    trigger: triggerSchema.optional(),
    keep: keepSchema.optional().describe('What stays as it is. Default: 20 messages.'),
    summaryPrompt: z.string().min(1).optional().describe('The prompt, with {messages} where they go.'),
    summaryPrefix: z.string().optional().describe('What the summary message starts with.'),
    trimTokensToSummarize: z
      .int()
      .min(1)
      .optional()
      .describe('The summariser sees only this much of the old messages, from the end. Default: 4,000.'),
    maxSummaryTokens: z
      .int()
      .min(1)
      .optional()
      .describe("The summariser's output cap, which LangChain sets on the model."),
  }),
  async create({ model, maxSummaryTokens, ...options }, site) {
    const langchain = await importPeer(() => import('langchain'), LANGCHAIN_PACKAGES, site);
    return {
      needsWindow: usesFraction(options),
      async run(messages, env) {
        const summariser = {
          profile: { maxInputTokens: env.contextWindow },
          async invoke(content: string): Promise<{ content: string }> {
            const call = {
              messages: [{ role: 'user', content } as const],
              model,
              maxOutputTokens: maxSummaryTokens,
            };
            // LangChain sends the error's text as the summary, so it must not differ between runs.
            const answer = await env
              .callModel(call)
              .catch(() => Promise.reject(new Error('the model call failed')));
            return { content: answer.text };
          },
        };
        const middleware = langchain.summarizationMiddleware({ ...options, model: summariser as never });
        const [prompt, state] = splitPrompt(messages);
        const beforeModel = middleware.beforeModel as unknown as BeforeModel;
        const update = await beforeModel({ messages: toLangChain(state, langchain) }, { context: {} });
        if (!update) return messages;
        // The update starts with a mark that empties the state.
        const [, summary, ...kept] = update.messages;
        const last = state.at(-kept.length - 1) as Message;
        return [
          ...prompt,
          summaryMessage('user', summary?.content as string, last),
          ...kept.map((message) => originalOf(message, state)),
        ];
      },
    };
  },
});
