import type { Json, JsonObject, MessageDraft } from '../../messages/message.ts';
import { idAt } from '../convert/call-ids.ts';
import { imageTokensIn } from '../convert/images.ts';
import {
  contentText,
  eachMessage,
  type Inbound,
  idIn,
  namedEvent,
  nameIn,
  objectIn,
  objectsIn,
  type Reading,
  readersOf,
  roleIn,
  unmarked,
  unreadable,
} from '../convert/inbound.ts';
import { isObject, listOf, nonEmpty, without } from '../convert/json.ts';
import { UNKEYED_FIELDS } from '../convert/params.ts';
import { parseInput } from '../convert/tool-input.ts';
import { openaiErrorBody, openaiTools } from '../openai-chat/inbound.ts';
import { nativeOf } from './read.ts';

export const isMessage = (item: JsonObject): boolean => (item.type ?? 'message') === 'message';
/** OpenAI's own tools that the caller runs. Their calls have no name, and each has a type of its own. */
const BUILT_IN_CALLS = ['apply_patch_call', 'computer_call', 'local_shell_call', 'shell_call'];
const CALLS = ['function_call', 'custom_tool_call', ...BUILT_IN_CALLS];
const RESULTS = CALLS.map((type) => `${type}_output`);

export const isBuiltInCall = ({ type }: JsonObject): boolean => BUILT_IN_CALLS.includes(type as string);
export const isCall = ({ type }: JsonObject): boolean => CALLS.includes(type as string);
const isResult = ({ type }: JsonObject): boolean => RESULTS.includes(type as string);

function resultText({ type, output }: JsonObject): string {
  if (type === 'computer_call_output') return '[image]';
  if (type !== 'shell_call_output') return contentText(output);
  return contentText(
    objectsIn(output, 'its output').flatMap(({ stdout, stderr }) => [stdout ?? '', stderr ?? '']),
  );
}

const split: Inbound['split'] = (body) => {
  const system = body.instructions ? [{ role: 'system', content: body.instructions }] : [];
  const input = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : listOf(body.input);
  return {
    settings: without(body, 'instructions', 'input', ...UNKEYED_FIELDS),
    items: [...system, ...input].map(unmarked),
    stream: body.stream === true,
  };
};

/** The message that an item is by itself, or undefined for a piece of a reply. */
function ownMessage(item: JsonObject, model: string | undefined): MessageDraft | undefined {
  if (item.type === 'item_reference')
    unreadable('it refers to an item that only the server holds; send the item itself');
  const imageTokens = imageTokensIn(item.output ?? item.content, 'openai', model);
  if (isResult(item))
    return {
      role: 'tool',
      content: resultText(item),
      toolCallId: idIn(item.call_id ?? item.id),
      imageTokens,
    };
  if (isCall(item) && !isBuiltInCall(item)) nameIn(item, 'a function call');
  if (item.type === 'reasoning') {
    objectsIn(item.summary, 'its summary');
    objectsIn(item.content, 'its content');
  }
  if (!isMessage(item)) return undefined;
  const message = { role: roleIn(item), content: contentText(item.content), imageTokens };
  return message.role === 'assistant' ? undefined : message;
}

function replyOf(items: readonly JsonObject[]): MessageDraft {
  const texts = items.filter(isMessage).map(({ content }) => contentText(content));
  const toolCalls = items.filter(isCall).map((call, at) => ({
    id: idIn(call.call_id) ?? idAt(at),
    ...(isBuiltInCall(call)
      ? {
          name: String(call.type).replace(/_call$/, ''),
          input: call.operation ?? call.action ?? { actions: call.actions },
        }
      : { name: String(call.name), input: parseInput(call.arguments ?? call.input) }),
  }));
  return {
    role: 'assistant',
    content: texts.filter(Boolean).join('\n\n'),
    toolCalls: nonEmpty(toolCalls),
    native: nativeOf(items),
  };
}

/** Final text ends a reply, unless calls follow it or are already under way. */
function continues(reply: readonly JsonObject[], next: JsonObject): boolean {
  const last = reply.at(-1) ?? {};
  return !isMessage(last) || last.phase === 'commentary' || isCall(next) || reply.some(isCall);
}

function read(items: readonly Json[], model?: string): Reading[] {
  const groups: { own: MessageDraft | undefined; reply: JsonObject[]; at: number; span: number }[] = [];
  eachMessage(items, (given, at) => {
    for (const item of Array.isArray(given) ? objectsIn(given, 'it') : [objectIn(given, 'it')]) {
      const own = ownMessage(item, model);
      const last = groups.at(-1);
      if (!own && last && !last.own && continues(last.reply, item)) {
        last.reply.push(item);
        last.span = at - last.at + 1;
      } else groups.push({ own, reply: [item], at, span: 1 });
    }
  });
  return groups.map(({ own, reply, at, span }) => ({ message: own ?? replyOf(reply), at, span }));
}

function partEvents(part: JsonObject, content_index: number): JsonObject[] {
  const field = part.type === 'refusal' ? 'refusal' : 'text';
  const name = `response.${part.type}`;
  const logprobs = field === 'text' ? [] : undefined;
  return [
    { type: 'response.content_part.added', part: { ...part, [field]: '' } },
    { type: `${name}.delta`, delta: part[field], logprobs },
    { type: `${name}.done`, [field]: part[field], logprobs },
    { type: 'response.content_part.done', part },
  ].map((event) => ({ ...event, content_index }));
}

function summaryEvents(part: JsonObject, summary_index: number): JsonObject[] {
  return [
    { type: 'response.reasoning_summary_part.added', part: { ...part, text: '' } },
    { type: 'response.reasoning_summary_text.delta', delta: part.text },
    { type: 'response.reasoning_summary_text.done', text: part.text },
    { type: 'response.reasoning_summary_part.done', part },
  ].map((event) => ({ ...event, summary_index }));
}

/** An item as it opens, and the events that fill it. */
function inPieces(item: JsonObject): [JsonObject, ...JsonObject[]] {
  if (item.type === 'message') return [{ ...item, content: [] }, ...listOf(item.content).flatMap(partEvents)];
  if (item.type === 'reasoning')
    return [{ ...item, summary: [] }, ...listOf(item.summary).flatMap(summaryEvents)];
  if (item.type !== 'function_call') return [item];
  return [
    { ...item, arguments: '' },
    { type: 'response.function_call_arguments.delta', delta: item.arguments },
    { type: 'response.function_call_arguments.done', name: item.name, arguments: item.arguments },
  ];
}

const STAND_IN_ID = 'ctxbench_item_';

/** OpenAI's SDK refuses a streamed item that has no id. */
const withId = (item: JsonObject, at: number): JsonObject =>
  item.id ? item : { ...item, id: STAND_IN_ID + at };

const hasStandIn = (item: Json): item is JsonObject =>
  isObject(item) && typeof item.id === 'string' && item.id.startsWith(STAND_IN_ID);

function withoutStandIns(body: JsonObject): JsonObject {
  const input = listOf<Json>(body.input);
  if (!input.some(hasStandIn)) return body;
  return { ...body, input: input.map((item) => (hasStandIn(item) ? without(item, 'id') : item)) };
}

function events(reply: JsonObject): string {
  const response = { ...reply, output: listOf(reply.output).map(withId) };
  const started = { ...response, status: 'in_progress', output: [], usage: null, incomplete_details: null };
  const output = response.output.flatMap((item, output_index) => {
    const [opened, ...filling] = inPieces(item);
    return [
      { type: 'response.output_item.added', output_index, item: opened },
      ...filling.map((event) => ({ ...event, item_id: item.id, output_index })),
      { type: 'response.output_item.done', output_index, item },
    ];
  });
  return [
    { type: 'response.created', response: started },
    { type: 'response.in_progress', response: started },
    ...output,
    { type: reply.status === 'incomplete' ? 'response.incomplete' : 'response.completed', response },
  ]
    .map((event, sequence_number) => namedEvent({ ...event, sequence_number }))
    .join('');
}

export const responsesInbound: Inbound = {
  split,
  ...readersOf(read),
  events,
  withoutStandIns,
  tools: openaiTools,
  server({ context_management }) {
    const threshold = listOf(context_management).find(
      (entry) => entry?.type === 'compaction',
    )?.compact_threshold;
    return typeof threshold === 'number' ? { provider: 'openai', compactThreshold: threshold } : undefined;
  },
  errorBody: openaiErrorBody,
};
