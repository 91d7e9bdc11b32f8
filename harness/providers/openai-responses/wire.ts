import type {
  ResponseCreateParamsBase as Body,
  FunctionTool,
  ResponseInputItem as Input,
} from 'openai/resources/responses/responses';
import type { Json, JsonObject, MessageDraft } from '../../messages/message.ts';
import type { ServerContext } from '../../messages/server-context.ts';
import { CallIds, wordCharacters } from '../convert/call-ids.ts';
import { defined, listOf, nonEmpty, shaped, withField } from '../convert/json.ts';
import { needsBreakpoint, withBreakpoint } from '../convert/openai-breakpoint.ts';
import { cacheParams, keyedParams } from '../convert/params.ts';
import { splitSystem } from '../convert/text.ts';
import { inputObject, schemaOf } from '../convert/tool-input.ts';
import type { Model } from '../model.ts';
import type { RequestOptions, Wire, WireRequest } from '../provider.ts';
import { read } from './read.ts';

/** An assistant message with calls or reasoning is several of the API's items. */
type Item = Input | Input[];

export const compactionOf = (server: ServerContext | undefined): Body['context_management'] =>
  server?.provider === 'openai'
    ? [{ type: 'compaction', compact_threshold: server.compactThreshold }]
    : undefined;

function settings(model: Model, options: RequestOptions): JsonObject {
  const params = shaped<Body>(keyedParams(model));
  const tools = options.tools.map((tool) =>
    defined<FunctionTool>({
      type: 'function',
      name: tool.name,
      description: tool.description,
      parameters: schemaOf(tool),
      // Left unset, the API makes every optional parameter required.
      strict: false,
    }),
  );
  return defined<Body>({
    model: model.id,
    ...params,
    max_output_tokens: options.maxOutputTokens ?? params.max_output_tokens ?? model.maxOutputTokens,
    tools: nonEmpty([...tools, ...(params.tools ?? [])]),
    context_management: compactionOf(options.server) ?? params.context_management,
  });
}

function inputOf({ role, content, native, toolCalls, toolCallId }: MessageDraft): Item {
  if (role === 'tool') return { type: 'function_call_output', call_id: toolCallId ?? '', output: content };
  if (role !== 'assistant') return { role, content };
  if (native?.provider === 'openai') return shaped(native.items);
  if (!toolCalls?.length) return { role, content };
  const calls = toolCalls.map(
    ({ id, name, input }): Input => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(inputObject(input)),
    }),
  );
  return content === '' ? calls : [{ role, content }, ...calls];
}

const item = (message: MessageDraft): Json => shaped(inputOf(message));

/** OpenAI infers the type of an assistant's message; llama.cpp does not. */
export function withMessageType(item: Json): Json {
  if (Array.isArray(item)) return item.map(withMessageType);
  const { role, type } = shaped<JsonObject>(item);
  return role === 'assistant' && type !== 'message' ? { ...shaped<JsonObject>(item), type: 'message' } : item;
}

function withValidId(input: Input, ids: CallIds): Input {
  if (input.type === 'function_call') return withField(input, 'call_id', ids.call(input.call_id ?? ''));
  return input.type === 'function_call_output' && typeof input.call_id === 'string'
    ? withField(input, 'call_id', ids.result(input.call_id))
    : input;
}

/** The API's `input`, from one item for each message. */
export function acceptedInput(items: readonly Json[]): Input[] {
  const ids = new CallIds(64, wordCharacters);
  const input: Input[] = [];
  for (const each of shaped<Item[]>(items)) {
    if (!Array.isArray(each)) {
      input.push(withValidId(each, ids));
      continue;
    }
    ids.startRound();
    // A reply that was cut off while reasoning ends in an item that the API refuses without its follower.
    const last = each.findLastIndex(({ type }) => type !== 'reasoning');
    for (let at = 0; at <= last; at++) input.push(withValidId(each[at] as Input, ids));
  }
  return input;
}

/** `instructions` cannot carry a breakpoint, so where one is needed they become the first message. */
export function withCacheBreakpoint(body: JsonObject, model: Model): JsonObject {
  const { instructions, ...rest } = body;
  const moves = Boolean(instructions) && needsBreakpoint(model, [body.tools, instructions]);
  const input = moves
    ? [{ role: 'developer', content: instructions }, ...listOf(body.input)]
    : listOf(body.input);
  return { ...(moves ? rest : body), input: withBreakpoint(input, body.tools, 'input_text', model) };
}

function body(request: WireRequest, model: Model): JsonObject {
  const given = shaped<Body>(request.settings);
  const { system, rest } = splitSystem(shaped<Item[]>(request.items), (each) =>
    'role' in each && each.role === 'system' && typeof each.content === 'string' ? each.content : undefined,
  );
  const joined = defined<Body>({
    store: false,
    ...given,
    ...cacheParams(model),
    instructions: system ?? given.instructions,
    input: acceptedInput(shaped<Json[]>(rest).map(withMessageType)),
  });
  return withCacheBreakpoint(joined, model);
}

export const responsesWire: Wire = { settings, item, body, read };
