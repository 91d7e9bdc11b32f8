import { ConversationError, InputError } from '../errors/errors.ts';
import type { Json, JsonObject, MessageDraft, ProviderName, ToolDefinition } from '../messages/message.ts';
import type { ServerContext } from '../messages/server-context.ts';
import type { RequestHead } from '../providers/convert/inbound.ts';
import { shaped } from '../providers/convert/json.ts';
import type { Failure, WireRequest } from '../providers/provider.ts';
import { PROVIDERS } from '../providers/providers.ts';
import { digestOf } from '../recording/request-key.ts';
import { type Mask, mapStrings } from './mask.ts';

export const PURPOSE_HEADER = 'x-ctxbench-purpose';

/** Fields that stand for messages which a provider has stored. */
const STORED_CONTEXT = ['previous_response_id', 'conversation', 'cachedContent'];

/** An agent's request for a model's reply. */
export interface AgentRequest {
  readonly provider: ProviderName;
  readonly model: string;
  readonly stream: boolean;
  /** As it came, to be forwarded. */
  readonly body: JsonObject;
  readonly raw: WireRequest;
  /** This and all that follows is masked. */
  readonly masked: WireRequest;
  readonly digest: string;
  readonly messages: readonly MessageDraft[];
  readonly tools: readonly ToolDefinition[];
  readonly server: ServerContext | undefined;
  /** What the agent says the call is for. */
  readonly declared: 'reply' | 'strategy' | undefined;
}

/** What the agent is sent for a request. */
export type Served =
  { readonly body: JsonObject; readonly failure?: undefined } | { readonly failure: Failure };

export const agentError = (problem: string): ConversationError =>
  new ConversationError('strategy', `the agent ${problem}`);

export const promptOf = (messages: readonly MessageDraft[]): string =>
  messages
    .flatMap(({ role, content }) => (role === 'system' ? [content.trim()] : []))
    .join('\n')
    .trim();

function declaredIn({ headers }: RequestHead): AgentRequest['declared'] {
  const purpose = headers[PURPOSE_HEADER];
  if (purpose === undefined || purpose === 'reply' || purpose === 'strategy') return purpose;
  throw agentError(`sent "${PURPOSE_HEADER}: ${purpose}". Send "reply" or "strategy".`);
}

export function readRequest(
  provider: ProviderName,
  sent: JsonObject,
  head: RequestHead,
  mask: Mask,
): AgentRequest {
  const { inbound } = PROVIDERS[provider];
  const body = inbound.withoutStandIns?.(sent) ?? sent;
  const { stream, ...raw } = inbound.split(body, head);
  const stored = STORED_CONTEXT.find((field) => raw.settings[field]);
  if (stored) {
    throw agentError(
      `sent \`${stored}\`, so its context is on the provider's server and cannot be measured. Send the messages themselves.`,
    );
  }
  const model = String(raw.settings.model ?? '');
  const hidden = shaped<WireRequest>(mapStrings(shaped<Json>(raw), mask));
  const masked = { ...hidden, settings: { ...hidden.settings, model } };
  try {
    return {
      provider,
      model,
      stream,
      body,
      raw,
      masked,
      digest: digestOf(JSON.stringify([provider, masked])),
      messages: inbound.messages(masked.items, model),
      tools: inbound.tools(masked.settings),
      server: inbound.server(masked.settings),
      declared: declaredIn(head),
    };
  } catch (error) {
    throw error instanceof InputError
      ? agentError(`sent a request that cannot be read: ${error.message}.`)
      : error;
  }
}
