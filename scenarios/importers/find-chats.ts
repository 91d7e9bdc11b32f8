import { InputError } from '../../harness/errors/errors.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import type { DataRecord } from './json-file.ts';

/** Keys that name a conversation, even on a single message. */
const CHAT_KEYS = ['conversation', 'chat', 'session', 'thread'].flatMap((word) => [
  `${word}_id`,
  `${word}Id`,
]);
const SEARCH_DEPTH = 4;

/** A conversation as it stands in a log. */
export interface RawChat {
  readonly id: string | undefined;
  readonly place: string;
  readonly messages: readonly unknown[];
  /** The object beside the messages, which may hold `system` and `tools`. */
  readonly holder: Readonly<Record<string, unknown>>;
}

const isMessage = (value: unknown): value is Record<string, unknown> => isObject(value) && 'role' in value;

function idOf(value: unknown, keys: readonly string[]): string | undefined {
  if (!isObject(value)) return undefined;
  const id = keys
    .map((key) => value[key])
    .find((id) => typeof id === 'number' || (typeof id === 'string' && id));
  return id === undefined ? undefined : String(id);
}

/** The chats among a file's records, which are either chats or the messages of chats. */
export function findChats(
  records: readonly DataRecord[],
  field: string | undefined,
  label: string,
): RawChat[] {
  if (isMessage(records[0]?.value)) return groupMessages(records, label);
  return records.flatMap(({ value, place }) => {
    if (Array.isArray(value)) return [{ id: undefined, place, messages: value, holder: {} }];
    const chats = follow(value, (field ?? 'messages').split('.'), undefined, place);
    if (!chats) throw new InputError(`${place}: ${explainMissing(value, field)}`);
    return chats;
  });
}

/** A log with one message a record may mix chats, and then says which each belongs to. */
function groupMessages(records: readonly DataRecord[], label: string): RawChat[] {
  const chats = new Map<string | undefined, unknown[]>();
  let id: string | undefined;
  for (const { value, place } of records) {
    if (!isMessage(value))
      throw new InputError(`${place}: no "role", unlike the first record. Add it, or remove this one.`);
    id = idOf(value, CHAT_KEYS) ?? id;
    const messages = chats.get(id) ?? [];
    messages.push(value);
    chats.set(id, messages);
  }
  return Array.from(chats, ([id, messages]) => ({
    id,
    place: id === undefined ? label : `${label}: chat ${id}`,
    messages,
    holder: {},
  }));
}

/** Follows a dotted path. A list on the way holds a chat in each item. */
function follow(
  value: unknown,
  keys: readonly string[],
  outerId: string | undefined,
  place: string,
): RawChat[] | undefined {
  if (!isObject(value)) return undefined;
  const id = idOf(value, [...CHAT_KEYS, 'id']) ?? outerId;
  // Flattened exports keep the dots in the key itself.
  const [key = '', ...rest] = Object.hasOwn(value, keys.join('.')) ? [keys.join('.')] : keys;
  const inner = Object.hasOwn(value, key) ? value[key] : undefined;
  if (rest.length === 0)
    return Array.isArray(inner) ? [{ id, place, messages: inner, holder: value }] : undefined;
  if (!Array.isArray(inner)) return follow(inner, rest, id, place);
  const chats = inner.map((item, at) => follow(item, rest, undefined, `${place}: ${key}[${at}]`));
  return chats.every((found) => found !== undefined) ? chats.flat() : undefined;
}

function explainMissing(record: unknown, field: string | undefined): string {
  const missing = `no list of messages under "${field ?? 'messages'}".`;
  const candidates = candidatesIn(record, []).slice(0, 10);
  if (candidates.length > 0)
    return `${missing} Set "field" to ${candidates.map((path) => `"${path}"`).join(' or ')}.`;
  const keys = isObject(record) ? ` Its keys are: ${Object.keys(record).slice(0, 20).join(', ')}.` : '';
  return `${missing}${keys} Give each chat a list of OpenAI or Anthropic messages, each with a "role".`;
}

function candidatesIn(value: unknown, path: readonly string[]): string[] {
  if (Array.isArray(value)) {
    if (isMessage(value[0])) return [path.join('.')];
    return isObject(value[0]) ? candidatesIn(value[0], path) : [];
  }
  if (!isObject(value) || path.length === SEARCH_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]) => candidatesIn(inner, [...path, key]));
}
