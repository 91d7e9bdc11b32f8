import { unescape as decode } from 'node:querystring';
import type { Connection } from './transport.ts';

export interface Endpoint {
  readonly baseUrl: string | undefined;
  readonly key: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
}

/** Any answer but an event stream. It is thrown through the SDKs, since each drops some of it. */
export class PlainAnswer extends Error {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;

  constructor(response: Response, text: string) {
    super('The server did not answer with a stream.');
    this.status = response.status;
    this.headers = response.headers;
    this.text = text;
  }
}

/** The SDKs refuse to start without a key. This one is taken out of each request again. */
const NO_KEY = 'none';
const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's fetch gives up after five silent minutes, which a local model can spend reading a long prompt. */
const PATIENT: { dispatcher: Dispatcher } = {
  dispatcher: {
    dispatch(options, handler) {
      const usual: Dispatcher = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.2'));
      return usual.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
    },
  },
};

export function basicCredentials({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return Buffer.from(`${decode(username)}:${decode(password)}`).toString('base64');
}

function headersFor(fromSdk: HeadersInit | undefined, endpoint: Endpoint, base: URL | undefined): Headers {
  const headers = new Headers(fromSdk);
  if (endpoint.key === undefined) for (const name of KEY_HEADERS) headers.delete(name);
  const basic = base && basicCredentials(base);
  if (basic && !headers.has('authorization')) headers.set('authorization', `Basic ${basic}`);
  for (const [name, value] of Object.entries(endpoint.headers)) {
    if (name.toLowerCase() === 'anthropic-beta') headers.append(name, value);
    else headers.set(name, value);
  }
  return headers;
}

/** The SDKs join paths to the base URL as text, so its credentials and query are added afterwards. */
export function connectionTo(endpoint: Endpoint): Connection {
  const base = endpoint.baseUrl === undefined ? undefined : new URL(endpoint.baseUrl);
  // Fails early on a header that cannot be sent, and loads Node's fetch before any call is timed.
  headersFor(undefined, endpoint, base);
  return {
    baseUrl: base && base.origin + base.pathname,
    apiKey: endpoint.key ?? NO_KEY,
    async fetch(input, init) {
      const url = new URL(String(input));
      for (const [name, value] of base?.searchParams ?? []) url.searchParams.set(name, value);
      const headers = headersFor(init?.headers, endpoint, base);
      // Following a redirect would carry keys in custom headers to another host.
      const response = await fetch(url, { ...init, ...PATIENT, headers, redirect: 'manual' });
      const plain = /application\/json|text\/html/.test(response.headers.get('content-type') ?? '');
      if (response.ok && !plain) return response;
      throw new PlainAnswer(response, await response.text());
    },
  };
}
