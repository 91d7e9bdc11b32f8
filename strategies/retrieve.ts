import * as z from 'zod';
import { defineBuiltIn } from './built-in.ts';

/** Loaded when a conversation first outgrows its budget. */
let retrieval: typeof import('./retrieval/select.ts') | undefined;

export const retrieve = defineBuiltIn({
  use: 'retrieve',
  description: 'Sends recent turns and the older messages that best match the question.',
  options: z.strictObject({
    maxTokens: z.int().positive().describe('The most tokens in a request, tool definitions included.'),
  }),
  create: ({ maxTokens }) => ({
    maxTokens,
    async run(messages, env) {
      const budget = maxTokens - env.toolTokens;
      if (messages.length >= env.history.length && env.countTokens(messages) <= budget) return messages;
      retrieval ??= await import('./retrieval/select.ts');
      return retrieval.selectMessages(messages, env, budget);
    },
  }),
});
