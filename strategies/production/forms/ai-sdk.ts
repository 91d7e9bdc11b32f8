import type { Json, JsonObject, Message } from '../../../harness/messages/message.ts';
import type { ServerContext } from '../../../harness/messages/server-context.ts';
import { markersToAdd } from '../../../harness/providers/anthropic/cache-markers.ts';
import { anthropicInbound } from '../../../harness/providers/anthropic/inbound.ts';
import { mergedEdits } from '../../../harness/providers/anthropic/wire.ts';
import { toolOf } from '../../../harness/providers/convert/inbound.ts';
import {
  isObject,
  listOf,
  shaped,
  unlessSame,
  withField,
  without,
} from '../../../harness/providers/convert/json.ts';
import { needsBreakpoint } from '../../../harness/providers/convert/openai-breakpoint.ts';
import { inputObject } from '../../../harness/providers/convert/tool-input.ts';
import { camelCased } from '../../../harness/providers/gemini/inbound.ts';
import type { Model } from '../../../harness/providers/model.ts';
import { editedContent, editedParts, editedReply, type PartRules, type ReplyRules } from '../edited-items.ts';
import { type Form, splitLeading } from '../form.ts';
import { callIdsFor, takesLateSystem } from './framework.ts';

/** A media type may be given in full, or as its first half. */
const isImage = ({ mediaType }: JsonObject): boolean => /^image(\/|$)/.test(String(mediaType));
const isCall = ({ type, providerExecuted }: JsonObject): boolean => type === 'tool-call' && !providerExecuted;

const TEXT: PartRules = {
  isText: ({ type }) => type === 'text',
  text: (text, own) => ({ ...own, type: 'text', text }),
  noteOf: (part) => (isImage(part) ? '[image]' : `[${part.type}]`),
};
const REPLY: ReplyRules = {
  ...TEXT,
  isCall,
  call: ({ id, name, input }, own) => ({
    ...own,
    type: 'tool-call',
    toolCallId: id,
    toolName: name,
    input: inputObject(input),
  }),
};

function mediaBlock(part: JsonObject): JsonObject {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (!isImage(part)) return { type: part.type };
  return { type: 'image', source: { data: shaped<JsonObject>(part.data).data } };
}

function resultContent({ type, value, reason }: JsonObject): Json | undefined {
  if (type === 'content') return listOf(value).map(mediaBlock);
  if (type === 'execution-denied') return reason ?? 'The call was denied.';
  return type === 'json' || type === 'error-json' ? JSON.stringify(value) : value;
}

/** A part as a block of Anthropic's, whose form holds the same things and has a reader. */
function blockOf(part: JsonObject, role: Json | undefined): JsonObject {
  const { type, toolCallId, toolName, input } = part;
  if (type === 'reasoning') return { type: 'thinking', thinking: part.text };
  if (type === 'reasoning-file') return { type: 'redacted_thinking' };
  if (isCall(part)) return { type: 'tool_use', id: toolCallId, name: toolName, input };
  if (role === 'assistant' && type !== 'text') return { type, toolCallId };
  if (type !== 'tool-result') return mediaBlock(part);
  const output = shaped<JsonObject>(part.output);
  const is_error = String(output.type).startsWith('error');
  return { type: 'tool_result', tool_use_id: toolCallId, content: resultContent(output), is_error };
}

const optionsOf = (owner: JsonObject | undefined, provider: string): JsonObject | undefined =>
  shaped<Record<string, JsonObject> | undefined>(owner?.providerOptions)?.[provider];

const withOptions = (owner: JsonObject, provider: string, options: JsonObject): JsonObject => ({
  ...owner,
  providerOptions: {
    ...shaped<JsonObject>(owner.providerOptions),
    [provider]: { ...optionsOf(owner, provider), ...options },
  },
});

/** Given an item's id, OpenAI's provider sends a reference to the stored item and not the edited one. */
const withoutItemId = (part: JsonObject): JsonObject =>
  ['openai', 'azure'].reduce(
    (left, name) => (optionsOf(left, name)?.itemId ? withOptions(left, name, { itemId: undefined }) : left),
    part,
  );

function outputOf(own: JsonObject, edited: Message): JsonObject {
  const parts = own.type === 'content' ? editedParts(listOf(own.value), edited, TEXT) : [];
  if (!parts.every(TEXT.isText)) return { ...own, value: parts };
  return { ...without(own, 'reason'), type: edited.isError ? 'error-text' : 'text', value: edited.content };
}

function edit(own: JsonObject, original: Message, edited: Message): JsonObject {
  const parts = listOf(own.content);
  if (edited.role === 'assistant')
    return { ...own, content: editedReply(parts, original, edited, REPLY).map(withoutItemId) };
  if (edited.role !== 'tool') return { ...own, content: editedContent(own.content, original, edited, TEXT) };
  return {
    ...own,
    content: parts.map((part) => ({
      ...part,
      toolCallId: edited.toolCallId,
      output: outputOf(shaped(part.output), edited),
    })),
  };
}

function make(message: Message): JsonObject {
  const { role, content, toolCalls = [], toolCallId, toolName = '' } = message;
  if (role === 'system') return { role, content };
  if (role === 'tool')
    return { role, content: [{ type: 'tool-result', toolCallId, toolName, output: outputOf({}, message) }] };
  const texts = content === '' && toolCalls.length > 0 ? [] : [TEXT.text(content, undefined)];
  return { role, content: [...texts, ...toolCalls.map((call) => REPLY.call(call, undefined))] };
}

function withValidIds(items: readonly JsonObject[], model: Model | undefined): JsonObject[] {
  const ids = callIdsFor(model);
  return items.map((item) => {
    if (item.role !== 'assistant' && item.role !== 'tool') return item;
    if (item.role === 'assistant') ids.startRound();
    const parts = shaped<JsonObject[]>(item.content);
    const valid = parts.map((part) => {
      if (isCall(part)) return withField(part, 'toolCallId', ids.call(String(part.toolCallId)));
      return part.type === 'tool-result'
        ? withField(part, 'toolCallId', ids.result(String(part.toolCallId)))
        : part;
    });
    return withField(item, 'content', unlessSame(parts, valid));
  });
}

export function markersOn(owners: readonly (JsonObject | undefined)[]): JsonObject[] {
  return owners.flatMap((owner) => {
    const options = optionsOf(owner, 'anthropic');
    const marker = options?.cacheControl ?? options?.cache_control;
    const inner = markersOn([...listOf(owner?.content), ...(isObject(owner?.output) ? [owner.output] : [])]);
    return isObject(marker) ? [...inner, marker] : inner;
  });
}

/** `system` and `rest` are the messages of `params`. */
function withCacheMarkers(
  params: JsonObject,
  system: readonly JsonObject[],
  rest: readonly JsonObject[],
  model: Model,
): JsonObject {
  const tools = listOf(params.tools);
  const markEnd = (provider: string, options: JsonObject): JsonObject => {
    const marked = (list: readonly JsonObject[]): JsonObject[] =>
      list.with(-1, withOptions(list.at(-1) ?? {}, provider, options));
    return system.length > 0
      ? { ...params, prompt: [...marked(system), ...rest] }
      : { ...params, tools: marked(tools) };
  };
  if (system.length > 0 && needsBreakpoint(model, [tools, system]))
    return markEnd('openai', { promptCacheBreakpoint: { mode: 'explicit' } });
  if (model.provider !== 'anthropic') return params;
  const preamble = [...tools, ...system];
  const { afterPreamble, atEnd } = markersToAdd(
    {
      preamble: markersOn(preamble),
      later: markersOn([...rest, params]),
      afterPreamble: preamble.length === 0 || markersOn(preamble.slice(-1)).length > 0,
      atEnd: markersOn([rest.at(-1), params]).length > 0,
    },
    model,
  );
  const marked = afterPreamble ? markEnd('anthropic', { cacheControl: afterPreamble }) : params;
  return atEnd ? withOptions(marked, 'anthropic', { cacheControl: atEnd }) : marked;
}

/** The SDK takes Anthropic's edits with names in camel case and no nulls, and adds their betas itself. */
function withEdits(params: JsonObject, server: ServerContext): JsonObject {
  const own = shaped<JsonObject | undefined>(optionsOf(params, 'anthropic')?.contextManagement);
  const edits = mergedEdits(listOf(own?.edits), server).map((each) => {
    const fields = Object.entries(each).filter(([, value]) => value !== null);
    return camelCased(
      Object.fromEntries(fields.map(([name, value]) => [name, value?.type === 'all' ? 'all' : value])),
    );
  });
  return withOptions(params, 'anthropic', { contextManagement: { edits } });
}

export const aiSdkForm: Form = {
  name: 'AI SDK',
  partsField: 'content',
  servers: (model) => (model?.provider === 'anthropic' ? ['anthropic'] : []),
  open: ({ prompt, tools }) => ({ items: listOf(prompt), field: 'prompt', tools }),
  view: ({ role, content }) => ({
    role: role === 'tool' ? 'user' : role,
    content: Array.isArray(content) ? content.map((part) => blockOf(part, role)) : content,
  }),
  read: anthropicInbound.read,
  readTools: (tools) => listOf(tools).map((tool) => toolOf(tool, tool.inputSchema)),
  edit,
  make,
  close(params, items, server, model) {
    const [system, later] = splitLeading(items, ({ role }) => role === 'system');
    const isRefused = (item: JsonObject): boolean =>
      item.role === 'system' && !takesLateSystem(model) && !listOf(params.prompt).includes(item);
    const spoken = later.map((item) =>
      isRefused(item) ? { role: 'user', content: [{ type: 'text', text: item.content }] } : item,
    );
    const rest = withValidIds(spoken, model);
    const body = { ...params, prompt: [...system, ...rest] };
    const marked = model ? withCacheMarkers(body, system, rest, model) : body;
    return server ? withEdits(marked, server) : marked;
  },
};
