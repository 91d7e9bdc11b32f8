import type { ProviderName } from '../messages/message.ts';
import type { CacheSetting } from '../providers/model.ts';

const BASE: CacheSetting = {
  lifetimeSeconds: 300,
  sharedPrefix: false,
  minTokens: 1024,
  stepTokens: 1,
  match: 'prefix',
};

/** The first pattern that matches the model's id wins. */
const BY_MODEL: readonly (readonly [RegExp, Partial<CacheSetting>])[] = [
  [/claude-(opus-5|fable|mythos|(sonnet|haiku)-5-[5-9])/, { minTokens: 512 }],
  [/claude-opus-4-7/, { minTokens: 2048 }],
  [/claude-(opus-4-[56]|haiku-4-5)/, { minTokens: 4096 }],
  [/^gpt-(5\.[6-9]|[6-9])/, { match: 'breakpoint', lifetimeSeconds: 1800 }],
  [/^(gpt-|o\d)/, { stepTokens: 128 }],
  [/gemini-2\.5/, { minTokens: 2048 }],
  [/gemini-/, { minTokens: 4096 }],
];

/** How the provider's prompt cache behaves for a model, as far as the provider says. */
export function defaultCache(id: string, provider: ProviderName): CacheSetting {
  return {
    ...BASE,
    ...(provider === 'anthropic' && { match: 'breakpoint' }),
    ...BY_MODEL.find(([pattern]) => pattern.test(id))?.[1],
  };
}
