import type { Json, JsonObject, ProviderName } from '../messages/message.ts';
import { isObject } from '../providers/convert/json.ts';
import { PROVIDERS, providerOfPath } from '../providers/providers.ts';

export interface HttpHead {
  readonly method: string;
  readonly url: URL;
  /** With lower-case names. */
  readonly headers: Readonly<Record<string, string>>;
}

/** A request for a model's reply. */
export interface ModelCall extends HttpHead {
  readonly provider: ProviderName;
  readonly body: JsonObject;
}

export interface HttpAnswer {
  readonly status: number;
  readonly contentType: string;
  readonly text: string;
}

export const PROVIDER_ORIGINS = [
  'https://api.anthropic.com',
  'https://api.openai.com',
  'https://generativelanguage.googleapis.com',
];

const SDK_AGENT = /^(Anthropic\w*\/JS|\w*OpenAI\/JS|google-genai-sdk\/)/;

/** Whether a request, of whatever kind, is bound for a provider. */
export const isForProvider = ({ url, headers }: HttpHead): boolean =>
  PROVIDER_ORIGINS.includes(url.origin) || SDK_AGENT.test(headers['user-agent'] ?? '');

export const formatOf = ({ method, url }: HttpHead): ProviderName | undefined =>
  method === 'POST' ? providerOfPath(url.pathname) : undefined;

/** Other services also have paths that end in `/responses` or `/v1/messages`, so the sender or body must agree. */
export function toModelCall(head: HttpHead, body: Json): ModelCall | undefined {
  const provider = formatOf(head);
  if (!provider || !isObject(body)) return undefined;
  const asksModel = provider === 'gemini' || (body.model && (body.messages ?? body.input));
  if (!asksModel && !isForProvider(head)) return undefined;
  return { ...head, provider, body: PROVIDERS[provider].inbound.withoutStandIns?.(body) ?? body };
}

/** A query may hold a key, so messages leave it out. */
export const nameOf = ({ method, url }: HttpHead): string => `${method} ${url.origin}${url.pathname}`;

export const unrecordable = (head: HttpHead): Error =>
  new Error(
    `${nameOf(head)} asks a provider for something other than a reply, so it cannot be recorded, and was not sent. Mock it with nock, or allow it with passThrough.`,
  );

export const headOfFetch = ({ method, url, headers }: Request): HttpHead => ({
  method,
  url: new URL(url),
  headers: Object.fromEntries(headers),
});

/** Reads headers as node:http and undici hold them: an object, or names and values in turn. */
export function toHeaders(given: object | null | undefined): Record<string, string> {
  const pairs = Array.isArray(given)
    ? given.flatMap((name, at) => (at % 2 === 0 ? [[name, given[at + 1]]] : []))
    : Object.entries(given ?? {});
  return Object.fromEntries(pairs.map(([name, value]) => [String(name).toLowerCase(), String(value)]));
}
