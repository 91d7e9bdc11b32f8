import type { FinishReason, FunctionCall, GenerateContentResponse, Part } from '@google/genai';
import type { Json, JsonObject, NativeReply, ToolCall } from '../../messages/message.ts';
import { idAt } from '../convert/call-ids.ts';
import { defined, shaped } from '../convert/json.ts';
import { usageOf } from '../convert/usage.ts';
import type { Reply } from '../provider.ts';

/** The value that Google documents for calls which no Gemini model made. */
export const NO_SIGNATURE = 'skip_thought_signature_validator';

/** Any other reason is a filter or a failure. Google adds new ones often. */
const STOPS: Partial<Record<`${FinishReason}`, Reply['stop']>> = {
  STOP: 'end',
  FINISH_REASON_UNSPECIFIED: 'end',
  MAX_TOKENS: 'cut-off',
  CONTINUATION: 'cut-off',
};

export const functionCallsIn = (parts: readonly Part[]): FunctionCall[] =>
  parts.map((part) => part.functionCall).filter((call): call is FunctionCall => Boolean(call));

/** A call with no id of its own is known by its place among the calls of its reply. */
export const idOf = (call: FunctionCall | undefined, at: number): string => call?.id ?? idAt(at);

export function callsOf(parts: readonly Part[]): ToolCall[] {
  return functionCallsIn(parts).map((call, at) => ({
    id: idOf(call, at),
    name: call.name ?? '',
    input: shaped<Json>(call.args ?? {}),
  }));
}

export function nativeOf(parts: readonly Part[]): NativeReply | undefined {
  const isSigned = ({ thoughtSignature }: Part): boolean =>
    (thoughtSignature || NO_SIGNATURE) !== NO_SIGNATURE;
  if (!parts.some((part) => part.thought || isSigned(part))) return undefined;
  const reasoning = parts.flatMap((part) => (part.thought && part.text) || []).join('\n');
  return { provider: 'gemini', items: shaped(parts), reasoning };
}

export function read(reply: JsonObject): Reply {
  const {
    candidates,
    usageMetadata: usage,
    promptFeedback,
    modelVersion,
  } = shaped<GenerateContentResponse>(reply);
  const parts = candidates?.[0]?.content?.parts ?? [];
  return defined<Reply>({
    content: parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join(''),
    toolCalls: callsOf(parts),
    native: nativeOf(parts),
    stop: promptFeedback?.blockReason
      ? 'refusal'
      : (STOPS[candidates?.[0]?.finishReason ?? 'STOP'] ?? 'refusal'),
    // Gemini leaves out a count that is zero, and counts thoughts apart from the answer.
    usage: usageOf({
      input: usage?.promptTokenCount && usage.promptTokenCount + (usage.toolUsePromptTokenCount ?? 0),
      cached: usage?.cachedContentTokenCount,
      output: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
    }),
    answeredBy: modelVersion || undefined,
  });
}
