import { unescape as decode } from 'node:querystring';
import type { Json } from '../../messages/message.ts';
import { isObject } from '../convert/json.ts';
import { basicCredentials, type Endpoint } from './connection.ts';

const MARK = '[redacted]';
const SECRET_NAME = /key|token|secret|auth|cookie|passw|credential|sig|code/i;
const PUBLIC_HEADER = /^anthropic-(beta|version)$/i;
const TOKEN_LIKE = /^(?=.*\d)(?=.*[a-z])[\w.+/=-]{20,}$/i;

/** Local servers are given keys such as `x`, `test` or `ollama`, which are also ordinary text. */
function couldBeSecret(value: string): boolean {
  if (value.length >= 16) return true;
  if (!/[a-z]/i.test(value)) return false;
  return /\d/.test(value) ? value.length >= 6 : value.length >= 8 && /[^a-z]/i.test(value);
}

function secretValues(fields: Iterable<[string, string]>): string[] {
  return [...fields]
    .filter(
      ([name, value]) => SECRET_NAME.test(name) || (TOKEN_LIKE.test(value) && !PUBLIC_HEADER.test(name)),
    )
    .flatMap(([, value]) => [value, value.replace(/^\w+ +/, '')]);
}

/** What must never be stored or shown, longest first, so that none is left in part. */
export function secretsOf({ key, headers, baseUrl }: Endpoint): string[] {
  const values = [key ?? '', ...secretValues(Object.entries(headers))];
  const url = URL.parse(baseUrl ?? '');
  if (url)
    values.push(
      decode(url.password || url.username),
      basicCredentials(url) ?? '',
      ...secretValues(url.searchParams),
    );
  const spellings = values
    .filter(couldBeSecret)
    .flatMap((value) => [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

const scrubText = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((clean, secret) => clean.replaceAll(secret, MARK), text);

export function scrubJson<Value extends Json | undefined>(value: Value, secrets: readonly string[]): Value {
  if (typeof value === 'string') return scrubText(value, secrets) as Value;
  if (Array.isArray(value)) return value.map((each) => scrubJson(each, secrets)) as Json as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [scrubText(name, secrets), scrubJson(field, secrets)]),
  ) as Value;
}

/** An error may also quote the URL, whose credentials and query values go whatever they look like. */
export function scrubMessage(message: string, secrets: readonly string[]): string {
  return scrubText(message, secrets)
    .replace(/\/\/[^\s/@]+@/g, `//${MARK}@`)
    .replace(/([?&][\w.-]+=)[^\s&"'<]+/g, `$1${MARK}`);
}
