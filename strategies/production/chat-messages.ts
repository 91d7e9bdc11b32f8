import { InputError } from '../../harness/errors/errors.ts';
import type { JsonObject, Message, MessageDraft, Role } from '../../harness/messages/message.ts';
import { callsOf } from '../../harness/providers/openai-chat/read.ts';
import { chatWire } from '../../harness/providers/openai-chat/wire.ts';
import { frozenCopy } from '../options.ts';

/** Plain `{ role, content }`, or a message of OpenAI's Chat Completions. */
export interface ChatMessage {
  readonly role: string;
  readonly content?: string | null | readonly { readonly type: string; readonly text?: string }[];
  readonly tool_calls?: readonly object[] | null;
  readonly tool_call_id?: string;
}

const ROLES: ReadonlyMap<string, Role> = new Map([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['tool', 'tool'],
]);
/** Read as ordinary parts, these would let a cut part a call from its result. */
const FOREIGN_TOOL_PART = /^tool[-_](use|call|result)$/;

function textOfContent({ content }: ChatMessage, place: string): string {
  if (typeof content === 'string') return content;
  const parts = content ?? [];
  if (!Array.isArray(parts) || parts.some((part) => FOREIGN_TOOL_PART.test(part.type))) {
    throw new InputError(
      `${place}: the content is not in OpenAI's chat form. Use text, tool_calls and tool messages.`,
    );
  }
  return parts.flatMap((part) => part.text ?? []).join('\n');
}

/** The message that follows `earlier`, as strategies see it. Parts that are not text are not seen. */
export function fromChat(message: ChatMessage, earlier: readonly Message[]): Message {
  const place = `history[${earlier.length}]`;
  const role = ROLES.get(message?.role);
  if (!role)
    throw new InputError(
      `${place}: the role is not one of ${[...ROLES.keys()].join(', ')}. Use one of them.`,
    );
  if (
    'toolCalls' in message ||
    'parts' in message ||
    (role === 'tool' && message.tool_call_id === undefined)
  ) {
    throw new InputError(
      `${place}: the message is not in OpenAI's chat form. Use content, tool_calls and tool_call_id.`,
    );
  }
  const toolCalls = callsOf(message as unknown as JsonObject);
  const round = role === 'tool' ? earlier.findLast((each) => each.role !== 'tool')?.toolCalls : undefined;
  return frozenCopy({
    id: `m${earlier.length}`,
    role,
    content: textOfContent(message, place),
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(role === 'tool' && {
      toolCallId: message.tool_call_id,
      toolName: round?.find(({ id }) => id === message.tool_call_id)?.name,
    }),
  }) as Message;
}

export const toChat = (message: MessageDraft): ChatMessage =>
  chatWire.item(message) as unknown as ChatMessage;
