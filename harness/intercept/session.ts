import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../errors/errors.ts';
import type { Outcome } from '../providers/provider.ts';
import { PROVIDERS } from '../providers/providers.ts';
import { scrubJson } from '../providers/transport/secrets.ts';
import type { Cassette } from './cassette.ts';
import type { HttpAnswer, HttpHead, ModelCall } from './http-call.ts';
import { answerOf, keyedRequest } from './keyed.ts';
import { secretsIn } from './upstream.ts';

export interface SessionOptions {
  readonly cassette: Cassette;
  readonly mask: readonly RegExp[];
  readonly passThrough: (url: URL) => boolean;
  /** Has nock bring an origin's model calls to the session. */
  readonly serve: (origin: string) => void;
  /** Makes a call that is not yet recorded. */
  readonly sendUpstream: (call: ModelCall, model: string) => Promise<Outcome>;
}

/** Follows a test's code through its awaits. Our own calls to a provider run as `upstream`. */
const context = new AsyncLocalStorage<Session | 'upstream'>();
const running = new Set<Session>();

/** Answers the model calls of one test, and fails it at the first that cannot be answered. */
export class Session {
  readonly #options: SessionOptions;
  readonly #underWay = new Set<Promise<unknown>>();
  #failure: { readonly error: unknown } | undefined;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(options: SessionOptions) {
    this.#options = options;
  }

  /** The session that answers for a request being made now; none if it is to be left alone. */
  static of({ url }: Pick<HttpHead, 'url'>): Session | undefined {
    const own = context.getStore();
    if (own === 'upstream') return undefined;
    // A server or queue that an earlier hook or test started works for the test that runs now.
    const isOwn = own && (running.has(own) || own.#failure);
    const session = isOwn ? own : ([...running].at(-1) ?? own);
    return session && !session.#options.passThrough(url) ? session : undefined;
  }

  get isRunning(): boolean {
    return running.has(this);
  }

  serve(origin: string): void {
    this.#options.serve(origin);
  }

  async run<Result>(test: () => Result | Promise<Result>): Promise<Result> {
    running.add(this);
    const { promise: interrupted, reject } = Promise.withResolvers<never>();
    this.#interrupt = reject;
    const [ended] = await Promise.allSettled([
      Promise.race([interrupted, context.run(this, async () => test())]),
    ]);
    running.delete(this);
    // A call that the test did not wait for is being paid for, so it is kept.
    await Promise.allSettled(this.#underWay);
    if (this.#failure) throw this.#failure.error;
    if (ended.status === 'rejected') throw ended.reason;
    return ended.value;
  }

  /** Ends the test now, whatever its code does with the error. That code's later calls are refused. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#interrupt?.(error);
  }

  /** Fails the test, and gives a 400, which no SDK tries again. */
  refuse(error: unknown): HttpAnswer {
    this.fail(error);
    const text = JSON.stringify({ error: { message: messageOf(error) } });
    return { status: 400, contentType: 'application/json', text };
  }

  async answer(call: ModelCall): Promise<HttpAnswer> {
    const answered = this.#play(call).catch((error) => this.refuse(error));
    this.#underWay.add(answered);
    // Code that retries without a pause must not keep the event loop to itself.
    const [answer] = await Promise.all([answered, setImmediate()]);
    this.#underWay.delete(answered);
    return answer;
  }

  async #play(call: ModelCall): Promise<HttpAnswer> {
    if (this.#failure) throw this.#failure.error;
    if (!this.isRunning) throw new Error('This model call was made after its test had ended. Await it.');
    const { cassette, mask, sendUpstream } = this.#options;
    const { provider, url, headers } = call;
    const body = scrubJson(call.body, secretsIn(call));
    const { stream, ...split } = PROVIDERS[provider].inbound.split(body, { path: url.pathname, headers });
    const request = keyedRequest(provider, split, mask);
    const send = (): Promise<Outcome> =>
      context.run('upstream', () => sendUpstream(call, String(split.settings.model)));
    return answerOf(provider, await cassette.play(request, send), stream);
  }
}
