import type { ChatCompletion } from 'openai/resources/chat/completions/completions';
import type { Json, JsonObject, NativeReply, ToolCall } from '../../messages/message.ts';
import { idAt } from '../convert/call-ids.ts';
import { defined, isObject, listOf, nonEmpty, shaped, without } from '../convert/json.ts';
import { inputObject, parseInput } from '../convert/tool-input.ts';
import { usageOf } from '../convert/usage.ts';
import type { Reply } from '../provider.ts';

/** OpenAI has no such fields; llama.cpp, vLLM, Ollama, DeepSeek and OpenRouter put reasoning in them. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];

/** `legacy` is the `function_call` field that came before `tool_calls`. */
export function callsOf({ tool_calls, function_call: legacy }: JsonObject): ToolCall[] {
  const calls = isObject(legacy) ? [{ function: legacy }] : [];
  return [...listOf(tool_calls), ...calls].map((call: JsonObject, at) => {
    const called = shaped<{ name: string; arguments?: Json; input?: Json }>(
      call.function ?? call.custom ?? call,
    );
    return {
      id: String(call.id || idAt(at)),
      name: called.name,
      input: parseInput(called.arguments ?? called.input),
    };
  });
}

/** Local servers refuse arguments that are not a JSON object, even ones that their own model wrote. */
function resendable(call: JsonObject, { id, name, input }: ToolCall): JsonObject {
  const mended = isObject(input) ? {} : { function: { name, arguments: JSON.stringify(inputObject(input)) } };
  return { ...without(call, 'index'), id, ...mended };
}

export function nativeOf(message: JsonObject): NativeReply | undefined {
  const fields = REASONING_FIELDS.filter((field) => shaped<{ length?: number }>(message[field] ?? {}).length);
  const rawCalls = listOf(message.tool_calls);
  // Gemini's compatible endpoint puts thought signatures in `extra_content`.
  if (fields.length === 0 && !rawCalls.some((call) => call.extra_content)) return undefined;
  const calls = callsOf(message);
  const item = defined({
    role: 'assistant',
    content: message.content ?? (rawCalls.length > 0 ? null : ''),
    ...Object.fromEntries(fields.map((field) => [field, message[field]])),
    tool_calls: nonEmpty(rawCalls.map((call, at) => resendable(call, calls[at] as ToolCall))),
  });
  const reasoning = fields.map((field) => message[field]).find((value) => typeof value === 'string');
  return { provider: 'openai-chat', items: [item], reasoning: reasoning ?? '' };
}

function stopOf({ finish_reason, message }: ChatCompletion.Choice): Reply['stop'] {
  if (message.refusal || finish_reason === 'content_filter') return 'refusal';
  return finish_reason === 'length' ? 'cut-off' : 'end';
}

export function read(reply: JsonObject): Reply {
  const { choices, usage, model } = shaped<ChatCompletion>(reply);
  const choice = choices[0] as ChatCompletion.Choice;
  const message = shaped<JsonObject>(choice.message);
  const content = choice.message.content || choice.message.refusal || '';
  if (typeof content !== 'string') throw new Error('its content is not text');
  return defined<Reply>({
    content,
    toolCalls: callsOf(message),
    native: nativeOf(message),
    stop: stopOf(choice),
    usage: usageOf({
      input: usage?.prompt_tokens,
      cached: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
      output: usage?.completion_tokens,
    }),
    answeredBy: model || undefined,
  });
}
