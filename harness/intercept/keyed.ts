import type { Json, JsonObject, ProviderName } from '../messages/message.ts';
import { INBOUND, statusOf } from '../providers/inbound.ts';
import type { Outcome, WireRequest } from '../providers/provider.ts';
import { extend, type KeyedRequest, toHead, toItem } from '../recording/request-key.ts';
import type { HttpAnswer } from './http-call.ts';

function masked<Value extends Json>(value: Value, mask: readonly RegExp[]): Value {
  const hide = (_: string, field: unknown): unknown =>
    typeof field === 'string' ? mask.reduce((text, each) => text.replace(each, '[masked]'), field) : field;
  return mask.length === 0 ? value : JSON.parse(JSON.stringify(value, hide));
}

export function keyedRequest(
  provider: ProviderName,
  { settings, items }: WireRequest,
  mask: readonly RegExp[],
): KeyedRequest {
  const head = toHead({ name: String(settings.model), provider }, masked<JsonObject>(settings, mask));
  return {
    head,
    last: items.map((item) => toItem(masked(item, mask))).reduce<KeyedRequest['last']>(extend, undefined),
  };
}

export function answerOf(provider: ProviderName, outcome: Outcome, stream: boolean): HttpAnswer {
  const inbound = INBOUND[provider];
  const contentType = 'application/json';
  if (outcome.kind === 'failure') {
    return {
      status: statusOf(outcome.failure),
      contentType,
      text: JSON.stringify(inbound.errorBody(outcome.failure)),
    };
  }
  if (stream) return { status: 200, contentType: 'text/event-stream', text: inbound.events(outcome.reply) };
  return { status: 200, contentType, text: JSON.stringify(outcome.reply) };
}
