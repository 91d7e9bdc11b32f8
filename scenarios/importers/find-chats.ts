import { InputError } from '../../harness/errors/errors.ts';
import type { Json } from '../../harness/messages/message.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import type { LoggedRequest } from '../../harness/scenario/scenario.ts';
import type { Chat } from './chat.ts';
import { anyAt, fieldAt, idAt, objectAt, textAt, unquoted } from './fields.ts';
import { isMessage } from './formats/messages.ts';
import type { DataRecord } from './json-file.ts';
import { note, type Tally } from './notices.ts';

/** Keys that name a conversation, even on a single message. */
const SESSION_KEYS = ['conversation', 'chat', 'session', 'thread'].flatMap((word) => [
  `${word}_id`,
  `${word}Id`,
]);
export const RESPONSE_KEYS = ['response', 'output', 'outputs', 'completion'];
const SEARCH_DEPTH = 4;
/** Where a record's messages are, whatever other lists it holds. LangGraph's states also list each step's own. */
const USUAL_FIELDS = [
  'messages',
  'values.messages',
  'channel_values.messages',
  'checkpoint.channel_values.messages',
];

/** A list of messages that has been found but not yet read. */
export interface MessageList extends Pick<Chat, 'id' | 'session' | 'place' | 'fields'> {
  readonly messages: readonly Json[];
  /** The object beside the messages, which may hold `system` and `tools`. */
  readonly holder?: unknown;
  /** The record that it fills, if it has one to itself. That record may hold the reply too. */
  readonly record?: unknown;
  /** What a trace says of the request, in place of what the record does. */
  readonly request?: LoggedRequest;
}

/** Whether a file's records are chats, rather than the messages of chats. */
export const areChats = (records: readonly DataRecord[], field: string | undefined): boolean =>
  !isMessage(records[0]?.value) && records.some((record) => listsIn(record, field).length > 0);

function noteUnused(tally: Tally, count: number): void {
  if (count > 0) note(tally, 'records left out because they hold no message', count);
}

/** The lists of messages in records that are chats. */
export function listsOfChats(
  records: readonly DataRecord[],
  field: string | undefined,
  tally: Tally,
): MessageList[] {
  const inRecords = records.map((record) => listsIn(record, field));
  noteUnused(tally, inRecords.filter((lists) => lists.length === 0).length);
  return inRecords.flat();
}

/** The same for records that are one message each. */
export function listsOfRows(records: readonly DataRecord[], tally: Tally): MessageList[] {
  const rows = records.filter(({ value }) => isMessage(value));
  if (rows.length > 0) noteUnused(tally, records.length - rows.length);
  return groupMessages(rows);
}

export const sessionOf = (values: readonly unknown[]): string | undefined =>
  values.flatMap(
    (value) => idAt(value, ...SESSION_KEYS) ?? idAt(objectAt(value, 'metadata'), ...SESSION_KEYS) ?? [],
  )[0];

/** A log with one message a record may mix chats, and then says which each belongs to. */
function groupMessages(records: readonly DataRecord[]): MessageList[] {
  const chats = new Map<string | undefined, DataRecord[]>();
  let id: string | undefined;
  for (const record of records) {
    id = sessionOf([record.source, record.value]) ?? id;
    const rows = chats.get(id) ?? [];
    rows.push(record);
    chats.set(id, rows);
  }
  return Array.from(chats, ([id, rows]) => ({
    id,
    session: id,
    place: `${rows[0]?.file}${id === undefined ? '' : `: chat ${id}`}`,
    fields: rows.map(({ source, value }) => source ?? value),
    messages: rows.map(({ value }) => value as Json),
  }));
}

/** The one message of a request that gives a text in place of a list, as several APIs allow. */
export function promptIn(request: unknown): Json[] {
  const content = textAt(request, 'input', 'contents', 'prompt');
  return content === undefined ? [] : [{ role: 'user', content }];
}

export function listsIn(
  { value, source, place }: Pick<DataRecord, 'value' | 'source' | 'place'>,
  field?: string,
): MessageList[] {
  const outer = source === undefined ? [] : [source];
  const list = (messages: readonly Json[], owners: readonly unknown[], place: string): MessageList => {
    const fields = [...owners, ...outer];
    return {
      id: fields.flatMap((owner) => idAt(owner, ...SESSION_KEYS, 'id') ?? [])[0],
      session: sessionOf(fields),
      place,
      fields,
      messages,
    };
  };
  if (Array.isArray(value)) return value.some(isMessage) ? [list(value, [], place)] : [];

  /** Follows a dotted path. A list on the way holds a chat in each item. */
  function follow(
    inner: unknown,
    keys: readonly string[],
    owners: readonly unknown[],
    place: string,
  ): MessageList[] {
    if (!isObject(inner)) return [];
    const [key = '', ...rest] = Object.hasOwn(inner, keys.join('.')) ? [keys.join('.')] : keys;
    const next = unquoted(fieldAt(inner, key));
    const path = [inner, ...owners];
    // LangChain wraps the messages of a call in a batch of one.
    if (rest.length === 0)
      return Array.isArray(next)
        ? [
            {
              ...list(next.length === 1 ? next.flat() : next, path, place),
              holder: inner,
              record: path.at(-1),
            },
          ]
        : [];
    if (!Array.isArray(next)) return follow(next, rest, path, place);
    return next
      .flatMap((item, at) => follow(item, rest, [], `${place}: ${key}[${at}]`))
      .map((found) => ({ ...found, fields: [...found.fields, ...path] }));
  }

  const usual =
    (field === undefined ? USUAL_FIELDS : [field])
      .map((path) => follow(value, path.split('.'), [], place))
      .find((lists) => lists.length > 0) ?? [];
  if (field !== undefined || usual.length > 0)
    return usual.filter(({ messages }) => messages.length === 0 || messages.some(isMessage));
  const all = listPaths(value);
  const asked = all.filter((path) => !RESPONSE_KEYS.includes(path.split('.')[0] ?? ''));
  const holder = objectAt(value, 'request') ?? value;
  const isRequest = textAt(holder, 'model') && anyAt(value, ...RESPONSE_KEYS);
  const prompt = isRequest && asked.length === 0 ? promptIn(holder) : [];
  if (prompt.length > 0) return [{ ...list(prompt, [holder, value], place), holder, record: value }];
  const paths = asked.length > 0 ? asked : all;
  if (paths.length > 1) throw new InputError(`${place}: several lists of messages. ${setField(paths)}`);
  return paths.flatMap((path) => follow(value, path.split('.'), [], place));
}

export const setField = (paths: readonly string[]): string =>
  `Set "field" to ${paths
    .slice(0, 10)
    .map((path) => `"${path}"`)
    .join(' or ')}.`;

/** The dotted paths at which a record holds lists of messages. */
export function listPaths(value: unknown, path: readonly string[] = []): string[] {
  if (Array.isArray(value)) {
    if (value.slice(0, 3).flat().some(isMessage)) return [path.join('.')];
    return isObject(value[0]) ? listPaths(value[0], path) : [];
  }
  if (!isObject(value) || path.length === SEARCH_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]) => listPaths(unquoted(inner), [...path, key]));
}
