import type { Json, JsonObject, MessageDraft, ProviderName, ToolCall } from '../messages/message.ts';
import { isObject, nonEmpty } from '../providers/convert/json.ts';
import { inputObject } from '../providers/convert/tool-input.ts';
import { NO_SIGNATURE } from '../providers/gemini/read.ts';
import type { Usage } from '../providers/provider.ts';
import type { AgentRequest } from './request.ts';

interface Unsent extends Usage {
  readonly model: string;
  /** The text, unless the reply is only calls. */
  readonly texts: readonly string[];
  readonly calls: readonly ToolCall[];
}

const ID = 'unsent';
const argumentsOf = ({ input }: ToolCall): string => JSON.stringify(inputObject(input));

const FORMATS: Record<ProviderName, (reply: Unsent) => JsonObject> = {
  anthropic: ({ model, texts, calls, input, output }) => ({
    id: ID,
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...texts.map((text) => ({ type: 'text', text })),
      ...calls.map((call) => ({ type: 'tool_use', ...call, input: inputObject(call.input) })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: input, output_tokens: output },
  }),
  // The items have no `id`: an agent may send them back, and the provider knows of no such item.
  openai: ({ model, texts, calls, input, output }) => ({
    id: ID,
    object: 'response',
    created_at: 0,
    model,
    status: 'completed',
    output: [
      ...texts.map((text) => ({
        type: 'message',
        role: 'assistant',
        status: 'completed',
        content: [{ type: 'output_text', text, annotations: [] }],
      })),
      ...calls.map((call) => ({
        type: 'function_call',
        call_id: call.id,
        name: call.name,
        arguments: argumentsOf(call),
      })),
    ],
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + output,
    },
  }),
  'openai-chat': ({ model, texts, calls, input, output }) => {
    const tool_calls = calls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: argumentsOf(call) },
    }));
    const message = { role: 'assistant', content: texts[0] ?? null, tool_calls: nonEmpty(tool_calls) };
    return {
      id: ID,
      object: 'chat.completion',
      created: 0,
      model,
      choices: [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    };
  },
  gemini: ({ model, texts, calls, input, output }) => {
    const parts = [
      ...texts.map((text) => ({ text })),
      ...calls.map(({ id, name, input: given }) => ({
        functionCall: { id, name, args: inputObject(given) },
        thoughtSignature: NO_SIGNATURE,
      })),
    ];
    return {
      modelVersion: model,
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: input,
        candidatesTokenCount: output,
        totalTokenCount: input + output,
      },
    };
  },
};

/** A scripted reply or a placeholder in the request's format. Agents act on its usage, which is our count. */
export function unsentReply(
  { provider, model }: AgentRequest,
  { content, toolCalls: calls = [] }: MessageDraft,
  usage: Usage,
): JsonObject {
  const texts = content === '' && calls.length > 0 ? [] : [content];
  return FORMATS[provider]({ model, texts, calls, ...usage });
}

const field = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) ? value[name] : undefined;

/** Whether the request asks for JSON, for which no placeholder will do. */
export function wantsJson({ masked: { settings } }: AgentRequest): boolean {
  const { response_format, text, output_format, output_config, generationConfig } = settings;
  const formats = [response_format, field(text, 'format'), output_format, field(output_config, 'format')];
  const types = [
    ...formats.map((format) => field(format, 'type')),
    field(generationConfig, 'responseMimeType'),
  ];
  return types.some((type) => typeof type === 'string' && type.includes('json'));
}
