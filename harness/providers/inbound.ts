import type { ProviderName } from '../messages/message.ts';
import { anthropicInbound } from './anthropic/inbound.ts';
import type { Inbound } from './convert/inbound.ts';
import { GEMINI_PATH, geminiInbound } from './gemini/inbound.ts';
import { chatInbound } from './openai-chat/inbound.ts';
import { responsesInbound } from './openai-responses/inbound.ts';

export { type Inbound, type RequestHead, statusOf } from './convert/inbound.ts';

export const INBOUND: Record<ProviderName, Inbound> = {
  anthropic: anthropicInbound,
  openai: responsesInbound,
  'openai-chat': chatInbound,
  gemini: geminiInbound,
};

const PATHS: readonly (readonly [RegExp, ProviderName])[] = [
  [/\/v1\/messages$/, 'anthropic'],
  [/\/responses$/, 'openai'],
  [/\/chat\/completions$/, 'openai-chat'],
  [GEMINI_PATH, 'gemini'],
];

/** The format of a request for a model's reply. Any prefix and any query are allowed. */
export function providerOfPath(path: string): ProviderName | undefined {
  const bare = path.replace(/\?.*/, '');
  return PATHS.find(([pattern]) => pattern.test(bare))?.[1];
}
