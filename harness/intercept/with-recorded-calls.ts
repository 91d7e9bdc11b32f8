import pLimit from 'p-limit';
import { InputError } from '../errors/errors.ts';
import { PROVIDERS } from '../providers/providers.ts';
import { Budget } from '../recording/budget.ts';
import { DEFAULT_CONCURRENCY } from '../recording/live-calls.ts';
import { RECORD_VARIABLE, TestRunCap } from '../recording/test-run.ts';
import { Cassette } from './cassette.ts';
import { guardDispatcher } from './dispatcher-guard.ts';
import { PROVIDER_ORIGINS } from './http-call.ts';
import { loadNock, NockScopes } from './nock-scopes.ts';
import { Session } from './session.ts';
import { guardSockets } from './socket-guard.ts';
import { placeOf, type TestTask } from './test-place.ts';
import { sendUpstream } from './upstream.ts';

export interface RecordedCallsOptions {
  /** Sends and saves the calls that are not yet recorded. Default: whether CTXBENCH_RECORD is 1. */
  readonly record?: boolean;
  /** The fixture folder. Default: `fixtures` in the working directory. */
  readonly fixtures?: string;
  /** Patterns for ids and timestamps that change between runs. */
  readonly mask?: readonly (RegExp | string)[];
  /** Custom base URLs for nock to serve, beside those in the SDKs' environment variables. */
  readonly baseUrls?: readonly string[];
  /** Picks requests that are to go out untouched, also in a replay. */
  readonly passThrough?: (url: URL) => boolean;
}

function originOf(baseUrl: string): string | undefined {
  const url = URL.parse(baseUrl);
  return url && /^https?:$/.test(url.protocol) ? url.origin : undefined;
}

function originsOf(baseUrls: readonly string[]): string[] {
  const listed = baseUrls.map((baseUrl, at) => {
    const origin = originOf(baseUrl);
    if (!origin) throw new InputError(`baseUrls[${at}] must be a URL that starts with http:// or https://.`);
    return origin;
  });
  const set = Object.values(PROVIDERS).flatMap(
    ({ variables }) => originOf(process.env[variables.baseUrl] ?? '') ?? [],
  );
  return [...PROVIDER_ORIGINS, ...set, ...listed];
}

function everyMatch(pattern: RegExp | string): RegExp {
  const { source, flags } = new RegExp(pattern);
  return new RegExp(source, `${flags.replace(/[gy]/g, '')}g`);
}

/**
 * Runs `code`, answering its calls to Anthropic, OpenAI and Gemini from the recordings of `test`, which is
 * vitest's `task` or any name. Rejects at the first miss, even if `code` catches the error.
 */
export async function withRecordedCalls<Result>(
  test: TestTask | string,
  code: () => Result | Promise<Result>,
  options: RecordedCallsOptions = {},
): Promise<Result> {
  if (typeof code !== 'function' || !(typeof test === 'string' ? test : test?.file)) {
    throw new InputError(
      "withRecordedCalls takes the test's task or a name, then a function: test('title', ({ task }) => withRecordedCalls(task, async () => {})).",
    );
  }
  const { record = process.env[RECORD_VARIABLE] === '1', fixtures = 'fixtures' } = options;
  const { baseUrls = [], passThrough = () => false } = options;
  const origins = originsOf(baseUrls);
  const mask = (options.mask ?? []).map(everyMatch);
  const nock = await loadNock();
  const scopes = new NockScopes(nock);
  guardDispatcher(nock);
  guardSockets(nock);

  const cap = record ? new TestRunCap() : undefined;
  const budget = new Budget(Infinity, cap);
  // What a call really costs is known only once it has ended, so few may be under way at a time.
  const limit = pLimit(DEFAULT_CONCURRENCY);
  const cassette = new Cassette({ ...placeOf(test, fixtures), record });
  // An interceptor also lets our own call to its origin past `disableNetConnect`.
  const serve = (origin: string): void => scopes.add(origin, session);
  const session = new Session({
    cassette,
    mask,
    passThrough,
    serve,
    sendUpstream(call, model) {
      serve(call.url.origin);
      return limit(sendUpstream, call, model, budget);
    },
  });
  const signal = typeof test === 'string' ? undefined : test.context?.signal;
  const onTimeout = (): void => session.fail(signal?.reason);
  signal?.addEventListener('abort', onTimeout);
  try {
    for (const origin of origins) serve(origin);
    return await session.run(code);
  } finally {
    signal?.removeEventListener('abort', onTimeout);
    scopes.remove();
    cap?.printTotal();
    cassette.close();
  }
}
