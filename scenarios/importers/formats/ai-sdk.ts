import type { Json, JsonObject, MessageDraft } from '../../../harness/messages/message.ts';
import { eachMessage, objectIn, roleIn } from '../../../harness/providers/convert/inbound.ts';
import type { Entry, MessageFormat } from '../chat.ts';
import { anyAt, fieldAt, idAt, numberAt, objectAt, objectsAt, textAt } from '../fields.ts';
import type { Tally } from '../notices.ts';
import { timeOf } from '../timestamps.ts';
import { loggedRequest } from '../usage.ts';
import { contentOf, partsOf, replyOf, resultOf, typeOf } from './parts.ts';

const MODEL_PART = /^(tool-call|tool-result|reasoning(-file)?)$/;
const UI_PART = /^(tool-|data-|source|(dynamic-tool|step-start)$)/;

const FILE_PART = /^(image|file|media)(-|$)/;

/** Gives each of the SDK's ways to hold an image or a file one form, and leaves out what is not sent as content. */
function plainParts(content: Json | undefined): JsonObject[] {
  return partsOf(content).flatMap<JsonObject>((part) => {
    const type = typeOf(part);
    if (type === 'reasoning-file' || type === 'custom') return [];
    if (!FILE_PART.test(type)) return part;
    if (!`${type} ${textAt(part, 'mediaType')}`.includes('image')) return { type: 'file' };
    return { type: 'image', source: { data: textAt(part, 'data.data', 'data', 'image', 'url') } };
  });
}

/** A `tool-result` part of a model message. Version 4 has `result`; later ones wrap the value in `output`. */
function modelResult(part: JsonObject, tally: Tally): MessageDraft {
  const kind = typeOf(part.output);
  const isWrapped = /^((error-)?(text|json)|content)$/.test(kind);
  const isDenied = kind === 'execution-denied';
  const given = isWrapped ? fieldAt(part, 'output.value') : (part.output ?? part.result);
  const value = isDenied ? (textAt(part, 'output.reason') ?? 'Denied.') : given;
  return {
    role: 'tool',
    ...(kind === 'content' && Array.isArray(value)
      ? contentOf(plainParts(value), tally)
      : resultOf(value, tally)),
    toolCallId: idAt(part, 'toolCallId'),
    toolName: textAt(part, 'toolName'),
    isError: isDenied || kind.startsWith('error-') || part.isError === true || undefined,
  };
}

function modelMessages(message: JsonObject, tally: Tally): MessageDraft[] {
  const parts = plainParts(message.content);
  // A tool that the provider runs has its result inside the reply.
  const results = parts.filter(({ type }) => type === 'tool-result').map((part) => modelResult(part, tally));
  if (message.role === 'tool') return results;
  const role = roleIn(message);
  if (role !== 'assistant') return [{ role, ...contentOf(parts, tally) }];
  return [
    replyOf(
      parts,
      parts.filter(({ type }) => type === 'tool-call'),
      tally,
    ),
    ...results,
  ];
}

/** The call that a part of a UI message stands for. It holds its result too. */
function uiCall(part: JsonObject): JsonObject[] {
  const type = typeOf(part);
  if (type === 'tool-invocation') return [objectAt(part, 'toolInvocation') ?? part];
  if (type === 'dynamic-tool') return [part];
  return type.startsWith('tool-') ? [{ ...part, toolName: type.slice('tool-'.length) }] : [];
}

function uiResult(call: JsonObject, tally: Tally): MessageDraft[] {
  const isError = call.state === 'output-error' || call.state === 'output-denied' || undefined;
  if (!isError && !('output' in call) && !('result' in call)) return [];
  const value = isError
    ? (anyAt(call, 'errorText', 'approval.reason') ?? 'Denied.')
    : (call.output ?? call.result);
  return [{ role: 'tool', ...resultOf(value, tally), toolCallId: idAt(call, 'toolCallId'), isError }];
}

/** One UI message holds a whole turn. Each step in it was a request of its own. */
function uiMessages(message: JsonObject, tally: Tally): MessageDraft[] {
  const parts = Array.isArray(message.parts)
    ? plainParts(message.parts)
    : [
        ...objectsAt(message, 'toolInvocations').map((toolInvocation) => ({
          type: 'tool-invocation',
          toolInvocation,
        })),
        ...partsOf(message.content),
      ];
  const role = roleIn(message);
  if (role !== 'assistant') return [{ role, ...contentOf(parts, tally) }];
  const isMarked = parts.some(({ type }) => type === 'step-start');
  const steps: JsonObject[][] = [[]];
  let before: JsonObject | undefined;
  for (const part of parts) {
    const [call] = uiCall(part);
    // Without marks, a step ends where text follows a call, or a call has a later step's number.
    const follows =
      before && (call ? numberAt(call, 'step') !== numberAt(before, 'step') : part.type === 'text');
    if (isMarked ? part.type === 'step-start' : follows) steps.push([]);
    if (call || part.type === 'text') before = call;
    steps.at(-1)?.push(part);
  }
  return steps.flatMap((step) => {
    const calls = step.flatMap(uiCall);
    const reply = replyOf(step, calls, tally);
    return reply.content === '' && calls.length === 0
      ? []
      : [reply, ...calls.flatMap((call) => uiResult(call, tally))];
  });
}

const isUi = (message: JsonObject): boolean =>
  Array.isArray(message.parts) || Array.isArray(message.toolInvocations);

/** The AI SDK's UI messages, as `useChat` stores them, and its model messages. */
export const aiSdkMessages: MessageFormat = {
  name: 'ai-sdk',
  recognises: (message) =>
    'role' in message &&
    (Array.isArray(message.toolInvocations) ||
      objectsAt(message, 'content').some((part) => MODEL_PART.test(typeOf(part))) ||
      objectsAt(message, 'parts').some(
        (part) => UI_PART.test(typeOf(part)) || (part.type === 'text' && 'text' in part),
      )),
  read(messages, tally) {
    const entries: Entry[] = [];
    eachMessage(messages, (given: Json) => {
      const logged = objectIn(given, 'it');
      const drafts = isUi(logged) ? uiMessages(logged, tally) : modelMessages(logged, tally);
      const at = timeOf(logged, tally) ?? timeOf(objectAt(logged, 'metadata') ?? {}, tally);
      // The usage of a turn with several steps is their sum or the last one's, and the log does not say which.
      const isOneStep = drafts.filter(({ role }) => role === 'assistant').length === 1;
      const usage = isOneStep
        ? objectAt(logged, 'usage', 'metadata.usage', 'metadata.totalUsage')
        : undefined;
      const request = loggedRequest(usage, textAt(logged, 'metadata.model', 'metadata.modelId'));
      for (const message of drafts) entries.push({ message, at, request });
    });
    return entries;
  },
};
