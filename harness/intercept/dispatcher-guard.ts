import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { parseBody } from '../providers/transport/faults.ts';
import {
  formatOf,
  type HttpAnswer,
  type HttpHead,
  isForProvider,
  nameOf,
  toHeaders,
  toModelCall,
} from './http-call.ts';
import { Session } from './session.ts';

export interface UndiciRequest {
  readonly origin: string | URL;
  readonly path: string;
  readonly method: string;
  readonly headers?: object | null;
  readonly body?: string | Buffer | AsyncIterable<Uint8Array> | null;
}

interface Handler {
  onConnect(abort: (reason: unknown) => void): void;
  onHeaders(status: number, headers: Buffer[], resume: () => void, statusText: string): unknown;
  onData(chunk: Buffer): unknown;
  onComplete(trailers: Buffer[]): void;
  onError(error: unknown): void;
}

interface Dispatcher {
  dispatch(request: UndiciRequest, handler: Handler): boolean;
}

const guarded = new WeakSet<Dispatcher>();

export function headOf({ origin, path, method, headers }: UndiciRequest): HttpHead | undefined {
  const url = URL.parse(String(origin).replace(/\/$/, '') + path);
  return url ? { method, url, headers: toHeaders(headers) } : undefined;
}

function respond(handler: Handler, { status, contentType, text }: HttpAnswer): void {
  let aborted = false;
  handler.onConnect((reason) => {
    if (!aborted) handler.onError(reason);
    aborted = true;
  });
  if (aborted) return;
  handler.onHeaders(status, [Buffer.from('content-type'), Buffer.from(contentType)], () => {}, '');
  handler.onData(Buffer.from(text));
  handler.onComplete([]);
}

async function answerFor(session: Session, head: HttpHead, body: Buffer): Promise<HttpAnswer | undefined> {
  const call = toModelCall(head, parseBody(body.toString()));
  if (call) return session.answer(call);
  if (!isForProvider(head)) return undefined;
  return session.refuse(
    new Error(
      `${nameOf(head)} asks a provider for something other than a reply, so it cannot be recorded, and was not sent. Mock it with nock, or allow it with passThrough.`,
    ),
  );
}

/**
 * Anthropic and OpenAI clients keep the `fetch` that they were built with, so one built before nock loaded
 * goes round it. That `fetch` still asks undici's global dispatcher, where its calls are answered too.
 * The guard stays after a test, for the calls of code that outlives it, and passes on all others.
 */
export function guardDispatcher(): void {
  // Node sets the dispatcher up on the first use of any part of fetch.
  new Headers();
  const dispatcher: Dispatcher | undefined = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.1'));
  if (!dispatcher || guarded.has(dispatcher)) return;
  guarded.add(dispatcher);
  const pass = dispatcher.dispatch.bind(dispatcher);

  dispatcher.dispatch = (request, handler) => {
    const head = headOf(request);
    const session = head && (formatOf(head) || isForProvider(head)) && Session.of(head);
    if (!session) return pass(request, handler);
    buffer(Readable.from(request.body ?? []))
      .then(async (body) => {
        const answer = await answerFor(session, head, body);
        if (answer) respond(handler, answer);
        else pass({ ...request, body }, handler);
      })
      .catch((error) => handler.onError(error));
    return true;
  };
}
