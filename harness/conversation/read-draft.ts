import * as z from 'zod';
import { ConversationError } from '../errors/errors.ts';
import type { MessageDraft } from '../messages/message.ts';

const draftSchema = z.object({
  id: z.string().optional(),
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  toolCalls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })).optional(),
  toolCallId: z.string().optional(),
  toolName: z.string().optional(),
  isError: z.boolean().optional(),
  native: z.looseObject({ provider: z.string(), items: z.array(z.unknown()) }).optional(),
  meta: z.record(z.string(), z.unknown()).optional(),
});

/** A checked copy of a message that a strategy made, which shares nothing with the strategy's own object. */
export function readDraft(value: unknown, place: number): MessageDraft {
  const parsed = draftSchema.safeParse(value, { jitless: true });
  if (parsed.success) return JSON.parse(JSON.stringify(parsed.data)) as MessageDraft;
  const { path, message } = parsed.error.issues[0] as z.core.$ZodIssue;
  throw new ConversationError(
    'strategy',
    `message ${place + 1} from the strategy is not valid (${[...path, message].join(': ')}). A message is { role, content }, with text as its content.`,
  );
}
