// The chats in one file. A file of chats is read a batch of records at a time; any other is one log, and read whole.
import { InputError } from '../../harness/errors/errors.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import type { Chat, LogFormat } from './chat.ts';
import { fieldAt, fieldOf } from './fields.ts';
import { areChats, listPaths, listsOfChats, listsOfRows, type MessageList, setField } from './find-chats.ts';
import { LOG_FORMATS } from './formats/formats.ts';
import { isMessage, MESSAGE_FORMATS } from './formats/messages.ts';
import type { Fault, TranscriptSpec } from './import-spec.ts';
import { type DataRecord, parsed, type RawRecord } from './json-file.ts';
import { countsOf, note, type Tally } from './notices.ts';
import { readList } from './read-list.ts';
import { asRows, gaveRows, mapped, type RecordMap } from './record-map.ts';

/** A larger share of a file's chats is no damage, but a form that we misread. */
const MOST_UNREADABLE = 0.1;
const MAP_EXAMPLE = `To read it, add "map: ./read-log.ts", a file that turns one record into messages:
  export default (record) => [
    { role: 'user', content: record.question },
    { role: 'assistant', content: record.answer },
  ];`;

export interface FileReading<Kept> {
  readonly spec: TranscriptSpec;
  readonly map: RecordMap | undefined;
  readonly fault: Fault;
  /** The suite names this very file. */
  readonly isNamed: boolean;
  readonly batchBytes: number;
  /** `position` is from 1, among the file's chats before any is left out, so that names do not depend on `where`. */
  readonly keep: (chat: Chat, position: number) => Kept;
}

export type FileChats<Kept> =
  /** `unwanted` counts those that `where` left out. */
  | { readonly kind: 'chats'; readonly chats: readonly Kept[]; readonly unwanted: number }
  | { readonly kind: 'no-chat' | 'misread'; readonly problem: InputError }
  /** A folder of logs may also hold our own results and recordings, which quote those logs. */
  | { readonly kind: 'ours' };

/** The first batch passed for chats, and a later one shows that the file is one log. It must be read in one batch. */
export class NotChats extends Error {}

function* batchesOf(records: Iterable<RawRecord>, batchBytes: number): Generator<DataRecord[]> {
  let [batch, bytes]: [DataRecord[], number] = [[], 0];
  for (const record of records) {
    if (bytes > batchBytes) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(parsed(record));
    bytes += record.size ?? 0;
  }
  yield batch;
}

function logFormatOf(
  records: readonly DataRecord[],
  { format, field }: TranscriptSpec,
): LogFormat | undefined {
  if (format !== undefined) return LOG_FORMATS.find(({ name }) => name === format);
  if (field !== undefined) return undefined;
  return LOG_FORMATS.find(({ recognises }) =>
    records.some(({ value }) => isObject(value) && recognises(value)),
  );
}

export async function readFile<Kept>(
  raw: Iterable<RawRecord>,
  reading: FileReading<Kept>,
  tally: Tally,
): Promise<FileChats<Kept>> {
  const { spec, map, fault, isNamed } = reading;
  const batches = batchesOf(raw, reading.batchBytes);
  const first: DataRecord[] = batches.next().value;
  if (!isNamed && String(fieldAt(first[0]?.value, 'format')).startsWith('ctxbench-')) return { kind: 'ours' };

  async function mapOf(batch: DataRecord[]): Promise<DataRecord[]> {
    try {
      return map ? await mapped(batch, map, spec, fault) : batch;
    } catch (error) {
      // If the rest of the file is unreadable, that is the fault to report.
      for (const _ of batches);
      throw error;
    }
  }
  const areRows = (given: readonly DataRecord[]): boolean => map !== undefined && gaveRows(given);
  const finder = new ChatFinder(reading, tally);
  const outcome = (records: readonly DataRecord[]): FileChats<Kept> =>
    finder.finish() ?? { kind: 'no-chat', problem: unknownFormat(records, spec, tally) };

  const given = await mapOf(first);
  if (areRows(given) || logFormatOf(given, spec) || !finder.attempt(() => areChats(given, spec.field))) {
    const rest = [...batches].flat();
    const all = given.concat(await mapOf(rest));
    finder.addWhole(areRows(all) ? asRows(all) : all);
    return outcome(first.concat(rest));
  }
  finder.addChats(given);
  for (const batch of batches) {
    const more = await mapOf(batch);
    if (logFormatOf(more, spec) || (map && more.some(({ value }) => isMessage(value)))) throw new NotChats();
    finder.addChats(more);
  }
  return outcome(first);
}

class ChatFinder<Kept> {
  readonly #reading: FileReading<Kept>;
  readonly #tally: Tally;
  readonly #chats: Kept[] = [];
  #found = 0;
  #wanted = 0;
  #unreadable = 0;
  #firstUnreadable: InputError | undefined;
  /** What spoils the whole file. */
  #problem: InputError | undefined;

  constructor(reading: FileReading<Kept>, tally: Tally) {
    this.#reading = reading;
    this.#tally = tally;
  }

  attempt<Result>(step: () => Result): Result | undefined {
    try {
      return this.#problem ? undefined : step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#problem = error;
      return undefined;
    }
  }

  /** Takes some of the records of a file of chats. */
  addChats(records: readonly DataRecord[]): void {
    this.attempt(() => this.#addLists(listsOfChats(records, this.#reading.spec.field, this.#tally)));
  }

  /** Takes all the records of any file. */
  addWhole(records: readonly DataRecord[]): void {
    const { spec, keep } = this.#reading;
    this.attempt(() => {
      const log = logFormatOf(records, spec);
      for (const chat of log?.read(records, this.#tally) ?? [])
        if (chat.events.length > 0 && this.#isWanted(chat)) this.#chats.push(keep(chat, this.#found));
      if (this.#found > 0 || (log && !MESSAGE_FORMATS.some(({ name }) => name === spec.format))) return;
      if (areChats(records, spec.field)) this.addChats(records);
      else this.#addLists(listsOfRows(records, this.#tally));
    });
  }

  /** Undefined where the records held no chat. */
  finish(): FileChats<Kept> | undefined {
    const first = this.#firstUnreadable;
    const problem = this.#problem ?? (this.#unreadable > this.#wanted * MOST_UNREADABLE && first);
    if (problem) return { kind: 'misread', problem };
    if (first)
      note(this.#tally, 'chats left out because they could not be read', this.#unreadable, first.message);
    const unwanted = this.#found - this.#wanted;
    return this.#found > 0 ? { kind: 'chats', chats: this.#chats, unwanted } : undefined;
  }

  #addLists(lists: readonly MessageList[]): void {
    const { spec, keep } = this.#reading;
    const format = MESSAGE_FORMATS.find(({ name }) => name === spec.format);
    for (const list of lists) {
      try {
        if (this.#isWanted(list)) this.#chats.push(keep(readList(list, this.#tally, format), this.#found));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#unreadable++;
        this.#firstUnreadable ??= error;
      }
    }
  }

  #isWanted(chat: Pick<Chat, 'fields'>): boolean {
    const passes = matches(chat, this.#reading.spec.where);
    this.#found++;
    if (passes) this.#wanted++;
    return passes;
  }
}

/** Values are compared as text, since logs write the same id as 7 and as "7". A list of tags matches by any one. */
function matches(chat: Pick<Chat, 'fields'>, where: TranscriptSpec['where'] = {}): boolean {
  return Object.entries(where).every(([path, wanted]) => {
    const values = [fieldOf(chat, path) ?? null]
      .flat()
      .filter((value) => !isObject(value))
      .map(String);
    return [wanted].flat().some((value) => values.includes(String(value)));
  });
}

function unknownFormat(records: readonly DataRecord[], spec: TranscriptSpec, tally: Tally): InputError {
  const { value, file } = records[0] as DataRecord;
  if (spec.map !== undefined) {
    return new InputError(
      `${file}: ${spec.map} returned no messages. Return a list such as [{ role: 'user', content: 'Hi' }].`,
    );
  }
  const paths = listPaths(value);
  if (spec.field !== undefined && paths.length > 0)
    return new InputError(`${file}: no list of messages under "${spec.field}". ${setField(paths)}`);
  const keys = new Set(
    records.slice(0, 100).flatMap(({ value }) => [value].flat().filter(isObject).flatMap(Object.keys)),
  );
  const count = records.length === 1 ? '1 record' : `${records.length} records`;
  const seen = keys.size === 0 ? 'with no keys' : `with the keys ${[...keys].slice(0, 20).join(', ')}`;
  const format = spec.format ?? logFormatOf(records, spec)?.name;
  const problem = format === undefined ? 'the format is not known' : `no chat in the format "${format}"`;
  const skipped = tally.size > 0 ? ` Seen so far: ${countsOf(tally)}.` : '';
  return new InputError(`${file}: ${problem}. It holds ${count} ${seen}.${skipped} ${MAP_EXAMPLE}`);
}
