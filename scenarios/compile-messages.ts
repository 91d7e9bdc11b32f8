import type { Document, Path } from '../harness/input/document.ts';
import type { Message, MessageDraft } from '../harness/messages/message.ts';
import { resultText } from './compile-tools.ts';
import type { CallSpec, TurnSpec } from './schema.ts';

/** A scripted call that has an `id`, with the two messages that it became. */
export interface NamedCall {
  readonly id: string;
  readonly path: Path;
  readonly input: CallSpec['input'];
  readonly request: Message;
  readonly result: Message;
}

/** Nine letters and digits, the one form that every provider and chat template takes. */
const callId = (turn: number, call: number): string =>
  `c${String(turn).padStart(5, '0')}${call.toString(36).padStart(3, '0')}`;

export function compileMessages(
  turn: TurnSpec,
  number: number,
  document: Document,
  path: Path,
): { messages: Message[]; namedCalls: NamedCall[] } {
  const messages: Message[] = [];
  const namedCalls: NamedCall[] = [];
  const add = (draft: MessageDraft): Message => {
    const message = { id: `t${number}.${messages.length + 1}`, ...draft };
    messages.push(message);
    return message;
  };
  let callCount = 0;

  add({ role: 'user', content: turn.user });
  turn.calls?.forEach((round, index) => {
    const calls = (Array.isArray(round) ? round : [round]).map((spec, at) => ({
      spec,
      path: [...path, 'calls', index, ...(Array.isArray(round) ? [at] : [])],
      call: { id: callId(number, ++callCount), name: spec.tool, input: spec.input ?? {} },
    }));
    const request = add({ role: 'assistant', content: '', toolCalls: calls.map(({ call }) => call) });
    for (const { spec, path, call } of calls) {
      const result = add({
        role: 'tool',
        content: resultText(spec.result, document, [...path, 'result']),
        toolCallId: call.id,
        toolName: call.name,
        ...(spec.isError && { isError: true }),
      });
      if (spec.id !== undefined) namedCalls.push({ id: spec.id, path, input: spec.input, request, result });
    }
  });
  if (turn.assistant !== undefined) add({ role: 'assistant', content: turn.assistant });
  return { messages, namedCalls };
}
