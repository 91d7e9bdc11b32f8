import * as z from 'zod';
import { defineBuiltIn } from './built-in.ts';
import { isSummary, keepNewest } from './turns.ts';

export const tokenWindow = defineBuiltIn({
  use: 'token-window',
  description: 'Keeps the newest messages that fit a token budget.',
  options: z.strictObject({
    maxTokens: z.int().min(1).describe('The budget for the whole request, tool definitions included.'),
    trimTo: z
      .int()
      .min(1)
      .optional()
      .describe('Once over maxTokens, cut down to this, so that the cached prefix holds between cuts.'),
  }),
  create({ maxTokens, trimTo = maxTokens }, site) {
    if (trimTo > maxTokens) {
      throw site.error(
        `trimTo (${trimTo}) is above maxTokens (${maxTokens}). Lower it, or leave it out.`,
        'trimTo',
      );
    }
    return {
      maxTokens,
      run(messages, { countTokens, toolTokens }) {
        if (toolTokens + countTokens(messages) <= maxTokens) return messages;
        const kept = keepNewest(messages, trimTo - toolTokens, countTokens);
        if (toolTokens + countTokens(kept) <= maxTokens) return kept;
        // In a chain, an earlier step's summary is the last thing to go.
        const unsummarised = messages.filter((message) => !isSummary(message));
        return keepNewest(unsummarised, trimTo - toolTokens, countTokens);
      },
    };
  },
});
