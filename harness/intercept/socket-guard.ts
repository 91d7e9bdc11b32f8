import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import type Nock from 'nock';
import { headOf, type UndiciRequest } from './dispatcher-guard.ts';
import { isForProvider, nameOf } from './http-call.ts';
import { Session } from './session.ts';

interface Published<Request> {
  readonly request: Request;
  readonly socket?: Socket;
}

const escaped = new WeakMap<UndiciRequest, Error>();
let subscribed = false;

/** Fails the test that a request to a provider belongs to, and gives the error. */
function failTestOf(request: UndiciRequest): Error | undefined {
  const head = headOf(request);
  const session = head && isForProvider(head) && Session.of(head);
  if (!session) return undefined;
  const error = new Error(
    `${nameOf(head)} was stopped: its client has a dispatcher or fetch of its own, and went round nock. Import nock before the client is built, and list a custom base URL in baseUrls.`,
  );
  session.fail(error);
  return error;
}

/** Cuts off a request that missed both nock and the global dispatcher, before its first byte is sent. */
export function guardSockets(nock: typeof Nock): void {
  if (subscribed) return;
  subscribed = true;
  subscribe('undici:request:create', (message) => {
    const { request } = message as Published<UndiciRequest>;
    const error = failTestOf(request);
    if (error) escaped.set(request, error);
  });
  subscribe('undici:client:sendHeaders', (message) => {
    const { request, socket } = message as Published<UndiciRequest>;
    if (escaped.has(request)) socket?.destroy(escaped.get(request));
  });
  // Nock still holds the request at this point, and is about to pass it on unless it mocks the origin.
  subscribe('http.client.request.start', (message) => {
    const { request } = message as Published<ClientRequest>;
    const { protocol, method, path } = request;
    const origin = `${protocol}//${request.getHeader('host')}`;
    if (nock.activeMocks().some((mock) => mock.includes(`${origin}/`) || mock.includes(`${origin}:`))) return;
    const error = failTestOf({ origin, method, path, headers: request.getHeaders() });
    if (error) request.destroy(error);
  });
}
