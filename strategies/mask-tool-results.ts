import * as z from 'zod';
import { clearedCopy, freedBy } from '../harness/edits/cleared-copy.ts';
import { defineBuiltIn } from './built-in.ts';
import { freshRoundAt } from './turns.ts';

export const maskToolResults = defineBuiltIn({
  use: 'mask-tool-results',
  description: 'Blanks old tool results in batches, so that the prompt cache holds between them.',
  options: z.strictObject({
    keepTokens: z
      .int()
      .min(0)
      .default(40_000)
      .describe('The newest tool results stay, up to this many tokens.'),
    minTokens: z.int().min(0).default(20_000).describe('Blank nothing until this many tokens can be freed.'),
  }),
  create: ({ keepTokens, minTokens }) => ({
    run(messages, { countTokens }) {
      const unread = freshRoundAt(messages);
      const old: number[] = [];
      let newer = 0;
      let freed = 0;
      for (let at = messages.length - 1; at >= 0; at--) {
        const message = messages[at];
        // The last batch dealt with everything from here back.
        if (message?.meta?.masked) break;
        if (message?.role !== 'tool' || message.meta?.cleared) continue;
        newer += countTokens(message);
        if (newer <= keepTokens || at >= unread) continue;
        const saving = freedBy(clearedCopy(message, 'result', countTokens)) - freedBy(message);
        if (saving <= 0) continue;
        freed += saving;
        old.push(at);
      }
      if (old.length === 0 || freed < minTokens) return messages;
      const batch = new Set(old);
      return messages.map((message, at) => {
        if (!batch.has(at)) return message;
        const copy = clearedCopy(message, 'result', countTokens);
        return { ...copy, meta: { ...copy.meta, masked: true } };
      });
    },
  }),
});
