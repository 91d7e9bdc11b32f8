import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type Nock from 'nock';
import { parseBody } from '../providers/transport/faults.ts';
import {
  formatOf,
  type HttpAnswer,
  type HttpHead,
  isForProvider,
  toHeaders,
  toModelCall,
  unrecordable,
} from './http-call.ts';
import { hasOwnMocks } from './nock-scopes.ts';
import { Session } from './session.ts';

export interface UndiciRequest {
  readonly origin: string | URL;
  readonly path: string;
  readonly method: string;
  readonly headers?: object | null;
  readonly body?: string | Buffer | AsyncIterable<Uint8Array> | null;
}

interface Controller {
  aborted: boolean;
  readonly rawHeaders: readonly Buffer[];
  abort(reason: unknown): void;
  pause(): void;
  resume(): void;
}

interface Handler {
  onRequestStart?(controller: Controller, context: null): void;
  onResponseStart?(controller: Controller, status: number, headers: object, statusText: string): void;
  onResponseData?(controller: Controller, chunk: Buffer): void;
  onResponseEnd?(controller: Controller, trailers: object): void;
  onResponseError?(controller: Controller | null, error: unknown): void;
}

interface Dispatcher {
  dispatch(request: UndiciRequest, handler: Handler): boolean;
}

const guarded = new WeakSet<Dispatcher>();

export function headOf({ origin, path, method, headers }: UndiciRequest): HttpHead | undefined {
  // A request to a proxy has the whole URL as its path.
  const url = URL.parse(path.startsWith('/') ? String(origin).replace(/\/$/, '') + path : path);
  return url ? { method, url, headers: toHeaders(headers) } : undefined;
}

function respond(handler: Handler, { status, contentType, text }: HttpAnswer): void {
  const controller: Controller = {
    aborted: false,
    rawHeaders: [Buffer.from('content-type'), Buffer.from(contentType)],
    abort(reason) {
      if (controller.aborted) return;
      controller.aborted = true;
      handler.onResponseError?.(controller, reason);
    },
    pause() {},
    resume() {},
  };
  handler.onRequestStart?.(controller, null);
  if (controller.aborted) return;
  handler.onResponseStart?.(controller, status, { 'content-type': contentType }, '');
  handler.onResponseData?.(controller, Buffer.from(text));
  handler.onResponseEnd?.(controller, {});
}

async function answerFor(session: Session, head: HttpHead, body: Buffer): Promise<HttpAnswer | undefined> {
  const call = toModelCall(head, parseBody(body.toString()));
  if (call) return session.answer(call);
  return isForProvider(head) ? session.refuse(unrecordable(head)) : undefined;
}

/**
 * An ordinary `fetch` asks undici's global dispatcher, so its calls are answered there: on any base URL, and
 * also when a connection from before nock loaded is still open.
 * The guard stays after a test, for the calls of code that outlives it, and passes on all others.
 */
export function guardDispatcher(nock: typeof Nock): void {
  // Node sets the dispatcher up on the first use of any part of fetch.
  new Headers();
  const dispatcher: Dispatcher = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.2'));
  if (guarded.has(dispatcher)) return;
  guarded.add(dispatcher);
  const pass = dispatcher.dispatch.bind(dispatcher);

  dispatcher.dispatch = (request, handler) => {
    const head = headOf(request);
    const session = head && (formatOf(head) || isForProvider(head)) && Session.of(head);
    if (!session) return pass(request, handler);
    // The test's own mocks come first, and nock is further down, at the socket.
    if (session.isRunning && nock.isActive() && hasOwnMocks(nock, head.url)) {
      session.serve(head.url.origin);
      return pass(request, handler);
    }
    buffer(Readable.from(request.body ?? []))
      .then(async (body) => {
        const answer = await answerFor(session, head, body);
        if (answer) respond(handler, answer);
        else pass({ ...request, body }, handler);
      })
      .catch((error) => handler.onResponseError?.(null, error));
    return true;
  };
}
