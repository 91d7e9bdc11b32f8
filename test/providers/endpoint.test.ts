import { expect, test } from 'vitest';
import { InputError } from '../../harness/errors/errors.ts';
import { headersOf, isLoopback, keyOf, requireKey } from '../../harness/providers/endpoint.ts';
import { modelOf } from './support.ts';

test.each([
  ['http://localhost:11434/v1', true],
  ['http://127.0.0.1:8080', true],
  ['http://[::1]:8080', true],
  ['https://localhost.example.com', false],
  ['https://127.0.0.1.example.com', false],
  [undefined, false],
])('%s is loopback: %s', (baseUrl, expected) => {
  expect(isLoopback(modelOf('openai', { baseUrl }), {})).toBe(expected);
  expect(isLoopback(modelOf('openai'), { OPENAI_BASE_URL: baseUrl })).toBe(expected);
});

test('a missing or blank key is bad input that names the variable', () => {
  expect(() => requireKey(modelOf('openai'), { OPENAI_API_KEY: ' ' })).toThrow(
    new InputError('Model "mock" needs a key: set OPENAI_API_KEY in the environment or in a .env file.'),
  );
});

test("a model's own server needs only the key that it names", () => {
  const baseUrl = 'http://127.0.0.1:8080';
  expect(() => requireKey(modelOf('openai', { baseUrl }), {})).not.toThrow();
  expect(() =>
    requireKey(modelOf('openai', { baseUrl, apiKeyEnv: 'MINE' }), { OPENAI_API_KEY: 'k' }),
  ).toThrow('MINE');
});

test('a key or base URL that cannot be sent is refused without being shown', () => {
  const check = (env) => () => requireKey(modelOf('openai'), env);
  expect(check({ OPENAI_API_KEY: 'sk-one\ntwo' })).toThrow(/^OPENAI_API_KEY holds a line break/);
  expect(check({ OPENAI_API_KEY: 'k', OPENAI_BASE_URL: 'localhost:8080' })).toThrow(
    /^OPENAI_BASE_URL must be a URL/,
  );
});

test("the SDKs' usual variables apply to the provider", () => {
  expect(keyOf(modelOf('gemini'), { GEMINI_API_KEY: 'one', GOOGLE_API_KEY: 'two\r\n' })).toBe('two');
  expect(
    headersOf(modelOf('openai'), { OPENAI_ORG_ID: 'org', OPENAI_CUSTOM_HEADERS: 'a: 1\r\nb: x:y' }),
  ).toEqual({
    'openai-organization': 'org',
    a: '1',
    b: 'x:y',
  });
});
