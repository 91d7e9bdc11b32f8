import type { Json } from '../../harness/messages/message.ts';

type Fields = Readonly<Record<string, unknown>>;

/** A copy that a caller's later changes cannot reach. It shares the strings, so it is small. */
export function snapshot(value: unknown): Json {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value as Json;
  if (Array.isArray(value)) return value.map(snapshot);
  if ('toJSON' in value && typeof value.toJSON === 'function') return value.toJSON();
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, snapshot(field)]));
}

/** A value's keys and leaves in a row. Reading along it is the quickest way to see that the value has not changed. */
export type Tape = readonly unknown[];

const OBJECT = Symbol('object');
const LIST = Symbol('list');
const END = Symbol('end');

export function tapeOf(value: unknown, tape: unknown[] = []): Tape {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) tape.push(value);
  else if (Array.isArray(value)) {
    tape.push(LIST, value.length);
    for (const item of value) tapeOf(item, tape);
  } else {
    tape.push(OBJECT);
    for (const key in value) {
      tape.push(key);
      tapeOf((value as Fields)[key], tape);
    }
    tape.push(END);
  }
  return tape;
}

/** Where on the tape the value ends, or -1 if it is not just what the tape holds from `from` on. */
function endOf(value: unknown, tape: Tape, from: number): number {
  const mark = tape[from];
  if (typeof value !== 'object' || value === null) return value === mark ? from + 1 : -1;
  let at = from + 1;
  if (Array.isArray(value)) {
    if (mark !== LIST || tape[at++] !== value.length) return -1;
    for (let item = 0; item < value.length && at !== -1; item++) at = endOf(value[item], tape, at);
    return at;
  }
  if (mark !== OBJECT) return -1;
  for (const key in value) {
    at = tape[at] === key ? endOf((value as Fields)[key], tape, at + 1) : -1;
    if (at === -1) return -1;
  }
  return tape[at] === END ? at + 1 : -1;
}

/** True only if `sameValue` would be. It is false for binary data, and for keys in another order. */
export const followsTape = (value: unknown, tape: Tape): boolean => endOf(value, tape, 0) !== -1;

/** Whether two values hold the same data; an undefined field is as good as none. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    for (let at = 0; at < a.length; at++) if (!sameValue(a[at], b[at])) return false;
    return true;
  }
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  let unmatched = 0;
  for (const key in a) {
    const field = (a as Fields)[key];
    if (!sameValue(field, (b as Fields)[key])) return false;
    if (field !== undefined) unmatched--;
  }
  for (const key in b) if ((b as Fields)[key] !== undefined) unmatched++;
  return unmatched === 0;
}

/** About how many bytes a value takes in memory. */
export function sizeOf(value: unknown): number {
  const overhead = 64;
  if (typeof value === 'string') return overhead + value.length;
  if (ArrayBuffer.isView(value)) return overhead + value.byteLength;
  return Object.values(value ?? {}).reduce((sum: number, field) => sum + sizeOf(field), overhead);
}
