import type {
  ResponseCreateParamsBase as Body,
  FunctionTool,
  ResponseInputItem as Input,
} from 'openai/resources/responses/responses';
import type { Json, JsonObject, MessageDraft } from '../../messages/message.ts';
import { CallIds, wordCharacters } from '../convert/call-ids.ts';
import { defined, nonEmpty, shaped } from '../convert/json.ts';
import { cacheParams, keyedParams } from '../convert/params.ts';
import { splitSystem } from '../convert/text.ts';
import { inputObject, schemaOf } from '../convert/tool-input.ts';
import type { Model } from '../model.ts';
import type { RequestOptions, Wire, WireRequest } from '../provider.ts';
import { read } from './read.ts';

/** An assistant message with calls or reasoning is several of the API's items. */
type Item = Input | Input[];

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
    context_management:
      options.server?.provider === 'openai'
        ? [{ type: 'compaction', compact_threshold: options.server.compactThreshold }]
        : params.context_management,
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

function accepted(input: Input, ids: CallIds): Input {
  if (input.type === 'function_call') return { ...input, call_id: ids.call(input.call_id) };
  if (input.type === 'function_call_output') return { ...input, call_id: ids.result(input.call_id) };
  // OpenAI infers the type of an assistant's message; llama.cpp does not.
  return 'role' in input && input.role === 'assistant' ? { ...input, type: 'message' } : input;
}

function body(request: WireRequest, model: Model): JsonObject {
  const given = shaped<Body>(request.settings);
  const { system, rest } = splitSystem(shaped<Item[]>(request.items), (each) =>
    'role' in each && each.role === 'system' && typeof each.content === 'string' ? each.content : undefined,
  );
  const ids = new CallIds(64, wordCharacters);
  const input = rest.flatMap((each) => {
    if (!Array.isArray(each)) return accepted(each, ids);
    ids.startRound();
    // A reply that was cut off while reasoning ends in an item that the API refuses without its follower.
    const end = each.findLastIndex(({ type }) => type !== 'reasoning') + 1;
    return each.slice(0, end).map((part) => accepted(part, ids));
  });
  return defined<Body>({
    store: false,
    ...given,
    ...cacheParams(model),
    instructions: system ?? given.instructions,
    input,
  });
}

export const responsesWire: Wire = { settings, item, body, read };
