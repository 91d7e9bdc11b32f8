import * as z from 'zod';
import type { Message } from '../harness/messages/message.ts';
import { defineBuiltIn } from './built-in.ts';
import { isSummary, isSystem, keepNewest } from './turns.ts';

const weightOf = (message: Message): number => (isSystem(message) || isSummary(message) ? 0 : 1);

export const lastMessages = defineBuiltIn({
  use: 'last-messages',
  description: 'Keeps the newest messages, by count.',
  options: z.strictObject({
    maxMessages: z.int().min(1).describe('Messages to keep: the question counts, system messages do not.'),
  }),
  create: ({ maxMessages }) => ({ run: (messages) => keepNewest(messages, maxMessages, weightOf) }),
});
