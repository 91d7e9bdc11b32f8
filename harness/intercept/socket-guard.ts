import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import { Socket } from 'node:net';
import type Nock from 'nock';
import { headOf, type UndiciRequest } from './dispatcher-guard.ts';
import { formatOf, type HttpHead, headOfFetch, isForProvider, nameOf, unrecordable } from './http-call.ts';
import { Session } from './session.ts';

interface Connection extends Socket {
  readonly alpnProtocol?: string | false | null;
  /** The tunnel through a proxy that a TLS connection runs in. */
  readonly _parent?: Socket | null;
}

interface Published<Request> {
  readonly request: Request;
  readonly socket: Connection;
}

/** Nock replaces `connect` each time it is activated, and reads only the sockets that this one opened. */
const openedBy = new WeakMap<Socket, Socket['connect']>();
const owners = new WeakMap<UndiciRequest, { readonly head: HttpHead; readonly session: Session }>();
let subscribed = false;

const sessionFor = (head: HttpHead): Session | undefined =>
  isForProvider(head) ? Session.of(head) : undefined;

function failed(session: Session, error: Error): Error {
  session.fail(error);
  return error;
}

const wentRound = (head: HttpHead): Error =>
  new Error(
    `${nameOf(head)} was stopped: its client went round nock. Keep nock active, do not use the client before the first withRecordedCalls, and turn off HTTP/2 and "Expect: 100-continue".`,
  );

const unserved = (head: HttpHead): Error =>
  new Error(
    `${nameOf(head)} was stopped: its client has a dispatcher or fetch of its own, and nock does not serve its base URL. List that in baseUrls, and do not call nock.cleanAll() inside withRecordedCalls.`,
  );

/** Nock is about to pass this request on, and drops its connection instead if a listener throws. */
function stopUnmatched(request: Request): void {
  const head = headOfFetch(request);
  const session = sessionFor(head);
  if (session) throw failed(session, formatOf(head) ? unserved(head) : unrecordable(head));
}

/** Cuts off a request to a provider that nothing has answered, before its first byte is sent. */
export function guardSockets(nock: typeof Nock): void {
  // A test may have removed all of nock's listeners.
  nock.emitter.off('no match', stopUnmatched).on('no match', stopUnmatched);
  if (subscribed) return;
  subscribed = true;

  const isReadByNock = (socket: Connection): boolean =>
    nock.isActive() &&
    socket.alpnProtocol !== 'h2' &&
    openedBy.get(socket._parent ?? socket) === Socket.prototype.connect;

  subscribe('net.client.socket', (message) => {
    openedBy.set((message as Published<never>).socket, Socket.prototype.connect);
  });
  // Only here is a request sure to be in the context of the code that made it.
  subscribe('undici:request:create', (message) => {
    const { request } = message as Published<UndiciRequest>;
    const head = headOf(request);
    const session = head && sessionFor(head);
    if (session) owners.set(request, { head, session });
  });
  subscribe('undici:client:sendHeaders', (message) => {
    const { request, socket } = message as Published<UndiciRequest>;
    const owner = owners.get(request);
    if (owner && !isReadByNock(socket)) socket.destroy(failed(owner.session, wentRound(owner.head)));
  });
  subscribe('http.client.request.created', (message) => {
    const { request } = message as Published<ClientRequest>;
    if (nock.isActive() && !request.hasHeader('expect')) return;
    const { protocol, method, path } = request;
    const origin = `${protocol}//${request.getHeader('host')}`;
    const head = headOf({ origin, method, path, headers: request.getHeaders() });
    const session = head && sessionFor(head);
    if (session) request.destroy(failed(session, wentRound(head)));
  });
}
