import type { ProviderName } from '../messages/message.ts';
import { anthropicWire } from './anthropic/wire.ts';
import { geminiWire } from './gemini/wire.ts';
import { chatWire } from './openai-chat/wire.ts';
import { responsesWire } from './openai-responses/wire.ts';
import type { Wire } from './provider.ts';

export const WIRES: Record<ProviderName, Wire> = {
  anthropic: anthropicWire,
  openai: responsesWire,
  'openai-chat': chatWire,
  gemini: geminiWire,
};
