import type Nock from 'nock';
import { InputError, messageOf } from '../errors/errors.ts';
import { providerOfPath } from '../providers/providers.ts';
import { parseBody } from '../providers/transport/faults.ts';
import { headOfFetch, type ModelCall, toModelCall } from './http-call.ts';
import { Session } from './session.ts';

export async function loadNock(): Promise<typeof Nock> {
  try {
    return (await import('nock')).default;
  } catch (error) {
    throw new InputError(
      `withRecordedCalls needs nock: run \`npm install -D nock@15\`. (${messageOf(error)})`,
    );
  }
}

const isModelPath = (path: string): boolean => providerOfPath(path) !== undefined;

const callOf = (request: Request, body: string): ModelCall | undefined =>
  toModelCall(headOfFetch(request), parseBody(body));

/** Nock lists a mock as `METHOD origin/path`, where a pattern or a function stands as its source. */
const mocksFor = (nock: typeof Nock, { protocol, hostname, port }: URL): string[] => {
  const origin = `${protocol}//${hostname.replace(/[[\]]/g, '')}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return nock.activeMocks().filter((mock) => mock.includes(` ${origin}/`) || /^\S+ \//.test(mock));
};

/** Whether the test itself may have mocked this URL's origin. */
export const hasOwnMocks = (nock: typeof Nock, url: URL): boolean =>
  mocksFor(nock, url).some((mock) => !mock.endsWith(String(isModelPath)));

/**
 * Serves a session with one interceptor for each origin. Nock consults only the first scope that fits an
 * origin, so a wildcard would hide the test's own mocks and let its other traffic past `disableNetConnect`.
 */
export class NockScopes {
  readonly #nock: typeof Nock;
  readonly #interceptors = new Map<string, Nock.Interceptor>();

  constructor(nock: typeof Nock) {
    this.#nock = nock;
    if (!nock.isActive()) nock.activate();
  }

  add(origin: string, session: Session): void {
    if (this.#interceptors.has(origin)) return;
    // Set on the scope, `allowUnmocked` would stay with the origin after the test.
    const interceptor = this.#nock(origin)
      .persist()
      .post(isModelPath, undefined, { allowUnmocked: true })
      .optionally();
    // Nock's matchers each see one part of a request, and a model call is known only by all of them.
    interceptor.match = (request, body) => {
      const call = callOf(request, body);
      return call && Session.of(call) === session ? [] : ['Not a model call of this test'];
    };
    interceptor.reply(async (request: Request) => {
      const call = callOf(request, await request.text()) as ModelCall;
      const { status, contentType, text } = await session.answer(call);
      return [status, text, { 'content-type': contentType }];
    });
    this.#interceptors.set(origin, interceptor);
  }

  remove(): void {
    for (const interceptor of this.#interceptors.values()) this.#nock.removeInterceptor(interceptor);
    // Nock goes on refusing an origin that once had an interceptor, until it is cleaned.
    if (this.#nock.activeMocks().length === 0) this.#nock.cleanAll();
  }
}
