import type { Json } from '../harness/messages/message.ts';

/** They can hold credentials, and results are shared. */
const PRIVATE_KEYS: ReadonlySet<string> = new Set(['headers', 'baseUrl', 'apiKey']);

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' &&
  value !== null &&
  [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Options as results.json keeps them: plain JSON, with nothing private at any depth. */
export function loggable(value: unknown): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => loggable(item) ?? null);
  if (isMapping(value)) {
    const entries = Object.entries(value).map(([key, item]) => [
      key,
      PRIVATE_KEYS.has(key) ? undefined : loggable(item),
    ]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  const isJson =
    value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
  return isJson ? (value as Json) : undefined;
}

/** A read-only copy of plain data. Anything else, such as a client passed through the library, stays itself. */
export function frozenCopy(value: unknown): unknown {
  if (Array.isArray(value)) return Object.freeze(value.map(frozenCopy));
  if (!isMapping(value)) return value;
  return Object.freeze(
    Object.fromEntries(Object.entries(value).map(([key, item]) => [key, frozenCopy(item)])),
  );
}
