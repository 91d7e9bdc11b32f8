import type { ChatCompletion } from 'openai/resources/chat/completions/completions';
import type { Json, JsonObject, NativeReply, ToolCall } from '../../messages/message.ts';
import { idAt } from '../convert/call-ids.ts';
import { idIn } from '../convert/inbound.ts';
import { defined, isObject, listOf, nonEmpty, shaped, without } from '../convert/json.ts';
import { inputObject, parseInput } from '../convert/tool-input.ts';
import { usageOf } from '../convert/usage.ts';
import type { Reply } from '../provider.ts';

/** OpenAI has no such fields; llama.cpp, vLLM, Ollama, DeepSeek and OpenRouter put reasoning in them. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];

/** Servers have many words for a normal end, so it is the abnormal ones that are listed. */
const ABNORMAL_STOP =
  /filter|refus|safety|sensitive|guardrail|block|prohibited|recitation|malformed|abort|cancel|error|insufficient|repetition/i;
const AT_CAP = /length|max_tokens|context_window/i;

/** Mistral's content is a list of parts: `text`, and `thinking` that holds parts of its own. */
function textIn(content: Json | undefined): string {
  if (Array.isArray(content))
    return content.map((part) => textIn(isObject(part) ? part.text : part)).join('');
  if (typeof content === 'string') return content;
  if (content) throw new Error('its content is not text');
  return '';
}

/** `legacy` is the `function_call` field that came before `tool_calls`. */
export function callsOf({ tool_calls, function_call: legacy }: JsonObject): ToolCall[] {
  const calls = isObject(legacy) ? [{ function: legacy }] : [];
  return [...listOf(tool_calls), ...calls].map((call: JsonObject, at) => {
    const called = shaped<{ name: string; arguments?: Json; input?: Json }>(
      call.function ?? call.custom ?? call,
    );
    return {
      id: idIn(call.id || undefined) ?? idAt(at),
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
  const thoughts = listOf(message.content).filter((part) => part?.type === 'thinking');
  // Gemini's compatible endpoint puts thought signatures in `extra_content`.
  if (fields.length + thoughts.length === 0 && !rawCalls.some((call) => call.extra_content)) return undefined;
  const calls = callsOf(message);
  const item = defined({
    role: 'assistant',
    content: message.content ?? (rawCalls.length > 0 ? null : ''),
    ...Object.fromEntries(fields.map((field) => [field, message[field]])),
    tool_calls: nonEmpty(rawCalls.map((call, at) => resendable(call, calls[at] as ToolCall))),
  });
  const reasoning = fields.map((field) => message[field]).find((value) => typeof value === 'string');
  return {
    provider: 'openai-chat',
    items: [item],
    reasoning: reasoning ?? thoughts.map(({ thinking }) => textIn(thinking)).join('\n'),
  };
}

function stopOf({ finish_reason, native_finish_reason }: JsonObject, refused: boolean): Reply['stop'] {
  // OpenRouter calls some refusals `stop`, and keeps the vendor's own word beside it.
  if (refused || ABNORMAL_STOP.test(`${finish_reason} ${native_finish_reason}`)) return 'refusal';
  return AT_CAP.test(String(finish_reason)) ? 'cut-off' : 'end';
}

/** xAI and Gemini leave reasoning out of `completion_tokens`, and bill it as output all the same. */
function outputOf(usage: ChatCompletion['usage']): number | undefined {
  if (typeof usage?.completion_tokens !== 'number') return undefined;
  const { completion_tokens: written, prompt_tokens: input, total_tokens: total } = usage;
  const reasoning = usage.completion_tokens_details?.reasoning_tokens ?? 0;
  return Math.max(reasoning > written ? written + reasoning : written, total - input || 0);
}

export function read(reply: JsonObject): Reply {
  const { choices, usage, model } = shaped<ChatCompletion>(reply);
  const choice = choices[0] as ChatCompletion.Choice;
  const message = shaped<JsonObject>(choice.message);
  const refusal = textIn(message.refusal ?? listOf(message.content).find((part) => part?.refusal)?.refusal);
  return defined<Reply>({
    content: textIn(message.content) || refusal,
    toolCalls: callsOf(message),
    native: nativeOf(message),
    stop: stopOf(shaped(choice), refusal !== ''),
    usage: usageOf({
      input: usage?.prompt_tokens,
      cached: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
      output: outputOf(usage),
    }),
    answeredBy: model || undefined,
  });
}
