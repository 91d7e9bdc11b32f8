import type { LanguageModelMiddleware } from 'ai';
import type { JsonObject } from './harness/messages/message.ts';
import { shaped } from './harness/providers/convert/json.ts';
import { aiSdkForm, markersOn } from './strategies/production/forms/ai-sdk.ts';
import type { CallModel } from './strategies/production/model-calls.ts';
import { createPool, type Served } from './strategies/production/pool.ts';
import type { MiddlewareSettings } from './strategies/production/settings.ts';
import type { StrategyEntry } from './strategies/resolve.ts';

export type { MiddlewareSettings } from './strategies/production/settings.ts';

type Call = Parameters<NonNullable<LanguageModelMiddleware['transformParams']>>[0];

const callerOf =
  ({ model, params: { abortSignal, headers } }: Call): CallModel =>
  async ({ messages, maxOutputTokens }) => {
    const prompt = messages.map(({ role, content }) =>
      role === 'system' ? { role, content } : { role, content: [{ type: 'text' as const, text: content }] },
    );
    const { content, finishReason } = await model.doGenerate({
      prompt,
      maxOutputTokens,
      abortSignal,
      headers,
    });
    return {
      text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
      cutOff: finishReason.unified === 'length' || finishReason.unified === 'interrupted',
      refused: finishReason.unified === 'content-filter',
    };
  };

/** Runs a strategy, written as in a suite, on every call of a model that `wrapLanguageModel` has wrapped. */
export function contextMiddleware(
  entry: StrategyEntry,
  settings: MiddlewareSettings = {},
): LanguageModelMiddleware {
  const serve = createPool(aiSdkForm, entry, settings);
  const served = new WeakMap<object, Served<JsonObject>>();
  return {
    specificationVersion: 'v4',
    async transformParams(call) {
      const { params, model } = call;
      const result = await serve({
        params: shaped(params),
        model: {
          id: model.modelId,
          provider: model.provider.endsWith('.chat') ? 'openai-chat' : undefined,
          marker: markersOn(shaped([params.prompt.at(-1), params])).at(-1),
        },
        conversationId: params.providerOptions?.ctxbench?.conversationId,
        callModel: callerOf(call),
      });
      served.set(result.body, result);
      return shaped(result.body);
    },
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      served.get(params)?.noteInputTokens(result.usage.inputTokens?.total);
      return result;
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      const stream: typeof result.stream = result.stream.pipeThrough(
        new TransformStream({
          transform(part, controller) {
            if (part.type === 'finish') served.get(params)?.noteInputTokens(part.usage.inputTokens?.total);
            controller.enqueue(part);
          },
        }),
      );
      return { ...result, stream };
    },
  };
}
