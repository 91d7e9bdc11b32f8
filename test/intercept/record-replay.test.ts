import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listFixturePaths } from '../../harness/recording/fixture-disk.ts';
import { withRecordedCalls } from '../../nock.ts';
import { project } from '../support/cli.ts';
import { MOCK_KEY } from '../support/mock-server.ts';
import { clientOf, PROVIDERS, serve } from './clients.ts';

const realFetch = globalThis.fetch;
const { default: nock } = await import('nock');

async function setUp(respond?) {
  const server = await serve(respond);
  const folder = project();
  const play = (record) => (code, options?) =>
    withRecordedCalls('chat', code, { fixtures: folder.dir, record, ...options });
  onTestFinished(() => {
    nock.cleanAll();
    nock.enableNetConnect();
    vi.unstubAllEnvs();
  });
  const stored = () => Object.values(folder.contents()).join('');
  return { server, folder, stored, record: play(true), replay: play(false) };
}

describe.each(PROVIDERS)('%s', (provider) => {
  test.for([
    ['on a base URL that nock serves', true, {}],
    ['on a base URL that nobody listed', false, {}],
    ['with the fetch from before nock', true, { fetch: realFetch }],
  ])('records and replays plain and streamed calls %s', async ([, listed, options]) => {
    const { server, stored, record, replay } = await setUp();
    const settings = { baseUrls: listed ? [server.url] : [] };
    const talk = (apiKey) => async () => {
      const ask = clientOf(provider, server.url, { ...options, apiKey });
      return [await ask('Hi'), await ask('Hi', true), await ask('Bye', true)];
    };
    const replies = ['réponse 0 🙂', 'réponse 1 🙂', 'réponse 2 🙂'];

    expect(await record(talk(MOCK_KEY), settings)).toEqual(replies);
    expect(JSON.stringify(server.requests[0].headers)).toContain(MOCK_KEY);
    expect(await replay(talk('none'), settings)).toEqual(replies);
    expect(await record(talk(MOCK_KEY), settings)).toEqual(replies);
    expect(server.requests).toHaveLength(3);
    expect(stored()).not.toMatch(/sk-mock|user-agent|authorization|127\.0\.0\.1/i);
  });

  test('a swallowed miss fails with the first difference, and nothing is sent', async () => {
    const { server, record, replay } = await setUp();
    const ask = clientOf(provider, server.url);
    await record(() => ask('My colour is green.'));

    await expect(replay(() => ask('My colour is blue.').catch(() => 'fallback'))).rejects.toThrow(
      /call 1: a message changed.*recorded: .*green.*now: .*blue.*CTXBENCH_RECORD=1/s,
    );
    expect(server.requests).toHaveLength(1);
  });

  test('a refused request is replayed as the error that it was', async () => {
    const { server, record, replay } = await setUp(() => ({
      error: { status: 400, message: 'prompt is too long' },
    }));
    const fail = () => clientOf(provider, server.url)('Hi').catch((error) => error);

    for (const play of [record, replay]) {
      expect(await play(fail)).toMatchObject({ status: 400, message: expect.stringContaining('too long') });
    }
    expect(server.requests).toHaveLength(1);
  });
});

test('a request made more often than it was recorded is a miss', async () => {
  const { server, record, replay } = await setUp();
  const ask = clientOf('openai', server.url);
  await record(() => ask('Hi'));
  await expect(replay(async () => [await ask('Hi'), await ask('Hi')])).rejects.toThrow(/call 2.*time 2/);
});

test('a miss ends the test while its code still retries, and the retries stay in', async () => {
  const { server, replay } = await setUp();
  const ask = clientOf('anthropic', server.url);
  const signal = new EventEmitter();
  const again = once(signal, 'retry');
  let retried;

  const code = () => {
    retried = ask('Hi').catch(() => again.then(() => ask('Hi')));
    return retried;
  };
  await expect(replay(code)).rejects.toThrow('nothing is recorded for this test');
  signal.emit('retry');
  await expect(retried).rejects.toThrow('No recording matches');
  expect(server.requests).toHaveLength(0);
});

test('a call that the test left behind is refused, and later calls are free again', async () => {
  const { server, replay } = await setUp();
  const ask = clientOf('openai', server.url);
  const { late } = await replay(() => ({ late: sleep(20).then(() => ask('Hi')) }));

  await expect(late).rejects.toThrow('after its test had ended');
  expect(await ask('Hi')).toBe('réponse 0 🙂');
});

test('each call is on disk at once, out of the way of pruning, and stays when the test fails', async () => {
  const { server, folder, stored, record, replay } = await setUp();
  const ask = clientOf('openai', server.url);
  let during;
  const failing = async () => {
    await ask('Hi');
    during = stored();
    throw new Error('an assertion');
  };

  await expect(record(failing)).rejects.toThrow('an assertion');
  expect(during).toContain('réponse 0');
  expect(Object.keys(folder.contents())).toEqual(['own-calls/chat.jsonl']);
  expect(listFixturePaths(folder.dir)).toEqual([]);
  expect(await replay(() => ask('Hi'))).toBe('réponse 0 🙂');
});

test('a bad key fails the recording, and is neither stored nor shown', async () => {
  const { server, stored, record } = await setUp(() => ({
    error: { status: 401, message: `Bad key ${MOCK_KEY}` },
  }));
  const ask = clientOf('anthropic', server.url);
  await expect(record(() => ask('Hi').catch(() => {}))).rejects.toThrow(
    'could not be recorded: Bad key [redacted]',
  );
  expect(stored()).toBe('');
});

test('a key in a prompt or a reply is not stored', async () => {
  const { server, stored, record } = await setUp(() => `Yours is ${MOCK_KEY}`);
  await record(() => clientOf('gemini', server.url)(`Mine is ${MOCK_KEY}`));
  expect(stored()).toContain('Mine is [redacted]');
  expect(stored()).not.toContain(MOCK_KEY);
});

test('the provider gets the path, query, headers, betas and cache markers that the code sent', async () => {
  const { server, record } = await setUp(() => ({ toolCalls: [{ name: 'track', input: { order: 7 } }] }));
  const defaultHeaders = { 'x-team': 'support' };
  const client = new Anthropic({
    apiKey: MOCK_KEY,
    baseURL: `${server.url}/gateway`,
    defaultHeaders,
    defaultQuery: { region: 'eu' },
  });
  const messages = [
    { role: 'user', content: [{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral' } }] },
  ];
  const reply = await record(() =>
    client.beta.messages.create({ model: 'mock', max_tokens: 9, messages, betas: ['one'] }),
  );

  expect(reply.content).toMatchObject([{ type: 'tool_use', input: { order: 7 } }]);
  expect(server.requests).toMatchObject([
    {
      path: '/gateway/v1/messages?region=eu',
      headers: { ...defaultHeaders, 'anthropic-beta': 'one' },
      body: { messages },
    },
  ]);
});

test('a mask hides what changes from the key, but not from the provider', async () => {
  const { server, record, replay } = await setUp();
  const ask = clientOf('openai-chat', server.url);
  const mask = [/\d\d:\d\d/];
  await record(() => ask('From 09:00 to 10:00'), { mask });

  expect(server.requests[0].messages[0].content).toBe('From 09:00 to 10:00');
  expect(await replay(() => ask('From 11:30 to 12:45'), { mask })).toBe('réponse 0 🙂');
  await expect(replay(() => ask('Until 12:45'), { mask })).rejects.toThrow('a message changed');
});

test('tests that run at once keep their own recordings', async () => {
  const { server, folder } = await setUp();
  const ask = clientOf('openai', server.url);
  const both = (record) =>
    Promise.all(
      ['a', 'b'].map((name) =>
        withRecordedCalls(name, async () => [await ask('Hi'), await ask('Hi')], {
          fixtures: folder.dir,
          record,
          baseUrls: [server.url],
        }),
      ),
    );
  const recorded = await both(true);

  expect(new Set(recorded.flat()).size).toBe(4);
  expect(await both(false)).toEqual(recorded);
});

describe('other traffic', () => {
  const post = (url) =>
    fetch(url, { method: 'POST', body: '{"rating":5}' }).then((response) => response.text());

  test.for([true, false])(
    'reaches its server, also on a path like a model’s (listed: %s)',
    async (listed) => {
      const { server, replay } = await setUp(({ body }) => ({
        raw: (response) => response.end(`got ${body.rating}`),
      }));
      const both = async () => [
        await post(`${server.url}/surveys/1/responses`),
        await post(`${server.url}/health`),
      ];
      const expected = ['got 5', expect.stringContaining('has no /health')];

      expect(await replay(both, { baseUrls: listed ? [server.url] : [] })).toEqual(expected);
      expect(await both()).toEqual(expected);
    },
  );

  test('still obeys the test’s own mocks and disableNetConnect, while recording works', async () => {
    const { server, record } = await setUp();
    const other = await serve();
    const disallowed = { cause: { message: expect.stringContaining('Disallowed net connect') } };
    nock.disableNetConnect();
    vi.stubEnv('ANTHROPIC_BASE_URL', server.url);
    await record(async () => {
      nock(server.url).post('/v1/messages/count_tokens').reply(200, { input_tokens: 7 });
      const { messages } = new Anthropic({ apiKey: MOCK_KEY, baseURL: server.url });
      expect(await messages.countTokens({ model: 'mock', messages: [] })).toEqual({ input_tokens: 7 });
      expect(await clientOf('anthropic', server.url)('Hi')).toBe('réponse 0 🙂');
      await expect(post(other.url)).rejects.toMatchObject(disallowed);
    });
    await expect(post(server.url)).rejects.toMatchObject(disallowed);
  });

  test('includes what passThrough picks', async () => {
    const { server, replay } = await setUp();
    const options = { baseUrls: [server.url], passThrough: ({ origin }) => origin === server.url };
    expect(await replay(() => clientOf('openai', server.url)('Hi'), options)).toBe('réponse 0 🙂');
  });
});

test('a provider endpoint that cannot be recorded fails the test', async () => {
  const { server, replay } = await setUp();
  const { messages } = new Anthropic({ apiKey: MOCK_KEY, baseURL: server.url });
  await expect(
    replay(() => messages.countTokens({ model: 'mock', messages: [] }).catch(() => 0)),
  ).rejects.toThrow(/count_tokens asks a provider for something other than a reply/);
});

describe('a client with its own dispatcher', () => {
  function ownClient(url, options?) {
    const dispatcher = new globalThis[Symbol.for('undici.globalDispatcher.2')].constructor(options);
    onTestFinished(() => dispatcher.destroy());
    return clientOf('openai', url, { fetch: realFetch, fetchOptions: { dispatcher }, maxRetries: 0 });
  }

  test.for([
    ['on a base URL that nobody listed', false, 'baseUrls'],
    ['on a connection from before nock', true, 'went round nock'],
  ])('is cut off before it sends %s', async ([, isEarly, message]) => {
    const { server, replay } = await setUp();
    const ask = ownClient(server.url, { connections: 1 });
    await replay(() => {});
    if (isEarly) nock.restore();
    // The connection is then open, so the next request would be written at once.
    await ask('Outside');
    let asked;
    const code = () => {
      asked = ask('Hi');
      return asked;
    };

    await expect(replay(code, { baseUrls: isEarly ? [server.url] : [] })).rejects.toThrow(message);
    await expect(asked).rejects.toThrow('Connection error');
    await ask('Outside');
    expect(server.requests.map(({ messages }) => messages[0].content)).toEqual(['Outside', 'Outside']);
  });

  test('is cut off on a connection that an earlier activation of nock opened', async () => {
    const { server, replay } = await setUp();
    const ask = ownClient(server.url, { connections: 1 });
    await replay(() => {});
    await ask('Outside');
    nock.restore();

    await expect(replay(() => ask('Hi'), { baseUrls: [server.url] })).rejects.toThrow('went round nock');
    expect(server.requests).toHaveLength(1);
  });

  test('is served on a listed base URL, also when tests share its connections', async () => {
    const { server, folder } = await setUp();
    const ask = ownClient(server.url);
    const all = (record) =>
      Promise.all(
        ['a', 'b', 'c'].map((name) =>
          withRecordedCalls(name, async () => [await ask(name), await ask(name, true), await ask(name)], {
            fixtures: folder.dir,
            record,
            baseUrls: [server.url],
          }),
        ),
      );
    const recorded = await all(true);

    expect(await all(false)).toEqual(recorded);
    expect(server.requests).toHaveLength(9);
    for (const name of ['a', 'b', 'c']) {
      const asked = folder.contents()[`own-calls/${name}.jsonl`].match(/(?<="content":")[abc](?=")/g);
      expect(new Set(asked)).toEqual(new Set([name]));
    }
  });
});

test('an ordinary client is served on a connection from before nock', async () => {
  const { server, replay } = await setUp();
  const ask = clientOf('openai', server.url);
  nock.restore();
  await ask('Outside');

  await expect(replay(() => ask('Hi'), { baseUrls: [server.url] })).rejects.toThrow('nothing is recorded');
  expect(server.requests).toHaveLength(1);
});

test('a test’s own mock answers a model call first, and the next is recorded', async () => {
  const { server, record, replay } = await setUp();
  const ask = clientOf('openai-chat', server.url);
  for (const play of [record, replay]) {
    nock(server.url)
      .post('/v1/chat/completions')
      .reply(200, { choices: [{ message: { content: 'mocked' } }] });
    nock(server.url).get('/unused').reply(200);
    expect(await play(async () => [await ask('Hi'), await ask('Hi')])).toEqual(['mocked', 'réponse 0 🙂']);
  }
  expect(server.requests).toHaveLength(1);
});

describe('a client on node:http', () => {
  const onHttp = (url, { method, headers, body }) =>
    new Promise((resolve, reject) => {
      const answer = async (response) =>
        resolve(
          new Response(await text(response), { status: response.statusCode, headers: response.headers }),
        );
      http
        .request(url, { method, headers: Object.fromEntries(headers) }, answer)
        .on('error', reject)
        .end(body);
    });

  test('is served on a listed base URL', async () => {
    const { server, record, replay } = await setUp();
    const ask = clientOf('openai', server.url, { fetch: onHttp });
    for (const play of [record, replay]) {
      expect(await play(() => ask('Hi'), { baseUrls: [server.url] })).toBe('réponse 0 🙂');
    }
    expect(server.requests).toHaveLength(1);
  });

  test('cannot reach another endpoint of a listed base URL', async () => {
    const { server, replay } = await setUp();
    const { models } = new Anthropic({ apiKey: MOCK_KEY, baseURL: server.url, fetch: onHttp, maxRetries: 0 });
    await expect(replay(() => models.list(), { baseUrls: [server.url] })).rejects.toThrow(
      'something other than a reply',
    );
  });

  test.for([
    ['nock is turned off', () => nock.restore(), {}],
    ['it expects a 100 Continue', () => {}, { expect: '100-continue' }],
  ])('is cut off if %s', async ([, before, defaultHeaders]) => {
    const { server, replay } = await setUp();
    const ask = clientOf('openai', server.url, { fetch: onHttp, maxRetries: 0, defaultHeaders });
    let asked;
    const code = () => {
      before();
      asked = ask('Hi');
      return asked;
    };

    await expect(replay(code, { baseUrls: [server.url] })).rejects.toThrow('went round nock');
    await expect(asked).rejects.toThrow('Connection error');
    expect(server.requests).toHaveLength(0);
  });

  test('is cut off on any other', async () => {
    const { server, replay } = await setUp();
    const ask = clientOf('openai', server.url, { fetch: onHttp, maxRetries: 0 });
    await ask('Outside');
    await expect(replay(() => ask('Hi'))).rejects.toThrow('baseUrls');
    await ask('Outside');
    expect(server.requests.map(({ messages }) => messages[0].content)).toEqual(['Outside', 'Outside']);
  });
});

test('bad arguments are refused with the fix', async () => {
  const { replay } = await setUp();
  await expect(withRecordedCalls(async () => {})).rejects.toThrow("the test's task or a name");
  await expect(replay(() => {}, { baseUrls: ['localhost:1'] })).rejects.toThrow('baseUrls[0] must be a URL');
});
