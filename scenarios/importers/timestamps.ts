import type { JsonObject } from '../../harness/messages/message.ts';
import { note, type Tally } from './notices.ts';

const TIME_KEYS = ['timestamp', 'created_at', 'createdAt', 'created', 'create_time', 'time', 'ts'];
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

/** When a logged message was sent, in ms since 1970. */
export function timeOf(message: JsonObject, tally: Tally): number | undefined {
  const stamp = TIME_KEYS.map((key) => message[key]).find((value) => value !== undefined && value !== null);
  if (stamp === undefined) return undefined;
  const at = typeof stamp === 'object' ? Number.NaN : parseTime(String(stamp).trim());
  if (Number.isFinite(at)) return at;
  note(tally, 'timestamps ignored because they are neither ISO 8601 nor Unix time');
  return undefined;
}

function parseTime(text: string): number {
  const whole = /^(\d{10}|\d{13}|\d{16}|\d{19})(\.\d+)?$/.exec(text)?.[1];
  // The number of digits tells seconds from milliseconds, microseconds and nanoseconds.
  if (whole) return Math.round(Number(text) * 10 ** (13 - whole.length));
  const [, date, time, zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  if (!date) return Number.NaN;
  // A time without a zone is read as UTC, so that every machine gives the same result.
  return Date.parse(`${date}T${time}${/^[+-]/.test(zone) ? zone.padEnd(5, '0') : 'Z'}`);
}
