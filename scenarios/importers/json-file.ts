import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { InputError, messageOf } from '../../harness/errors/errors.ts';
import { itemsOf, linesOf } from '../../harness/input/read-pieces.ts';
import { readText, shownPath, unreadable } from '../../harness/input/read-text.ts';
import type { JsonObject } from '../../harness/messages/message.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import { addTally, note, type Tally } from './notices.ts';

/** A file that holds one JSON object is parsed as one string, and Node's longest is about 536 million characters. */
const MAX_DATA_BYTES = 500_000_000;
/** Deeper data would overflow the stack of whatever walks it later. */
const MAX_DEPTH = 100;

/** An item of a JSON list, a line of JSON Lines, or a whole file that holds one object. */
export interface DataRecord {
  readonly value: unknown;
  /** The record as the file has it, where `map` made `value`. */
  readonly source?: unknown;
  readonly file: string;
  /** From 0, counting damaged lines too. */
  readonly index: number;
  /** How errors name it: `logs.jsonl:12` or `logs.json: item 12`. */
  readonly place: string;
  /** In the file. Missing where that was read in one piece. */
  readonly size?: number;
}

/** An item of a list comes unparsed, so that another thread can parse it. */
export type RawRecord = DataRecord | (Omit<DataRecord, 'value'> & { readonly bytes: Uint8Array });

/** The fault is in the file, and not in what its records hold. */
export class UnreadableFile extends InputError {}

/** The file is not laid out as the reader supposed. */
class OtherLayout extends Error {}

export function parsed(record: RawRecord): DataRecord {
  if (!('bytes' in record)) return record;
  const { bytes, ...rest } = record;
  if (!isUtf8(bytes)) throw new OtherLayout();
  try {
    return {
      ...rest,
      value: JSON.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString()),
    };
  } catch {
    throw new OtherLayout();
  }
}

/** Zero for a file that cannot be read, which its reader then reports. */
export function bytesIn(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}

/**
 * Streams JSON or JSON Lines into `use`, whatever the file is called: logs come as `.json`, `.log` and `.txt` too.
 * The layout may show only late in the file, and `use` then starts again, with a new tally.
 * With a tally, a damaged line is counted there; without one, it is an error.
 */
export async function useRecords<Made>(
  path: string,
  tally: Tally | undefined,
  use: (records: Generator<RawRecord>, tally: Tally) => Promise<Made>,
): Promise<Made> {
  async function readAs(read: Reader): Promise<Made> {
    const own: Tally = new Map();
    const records = withFileErrors(path, read(path, shownPath(path), tally && own));
    const made = await use(records, own).finally(() => records.return(undefined));
    if (tally) addTally(tally, own);
    return made;
  }
  for (const read of [readItems, readLines]) {
    try {
      return await readAs(read);
    } catch (error) {
      if (!(error instanceof OtherLayout)) throw error;
    }
  }
  return readAs(readWhole);
}

/** `file` is the path as messages show it. */
type Reader = (path: string, file: string, tally: Tally | undefined) => Generator<RawRecord>;

function* withFileErrors(path: string, records: Iterable<RawRecord>): Generator<RawRecord> {
  try {
    yield* records;
  } catch (error) {
    if (error instanceof SyntaxError) throw new OtherLayout();
    const worded = error instanceof Error && 'syscall' in error ? unreadable(path, error) : error;
    throw worded instanceof InputError ? new UnreadableFile(worded.message) : worded;
  }
}

const itemPlace = (file: string, index: number): Omit<DataRecord, 'value'> => ({
  file,
  index,
  place: `${file}: item ${index + 1}`,
});

/** One list with no fault in it. */
function* readItems(path: string, file: string): Generator<RawRecord> {
  let index = 0;
  for (const bytes of itemsOf(path)) yield { ...itemPlace(file, index++), bytes, size: bytes.length };
}

/** Several lines, of which at least half are a record each. */
function* readLines(path: string, file: string, tally: Tally | undefined): Generator<DataRecord> {
  let [number, records, damaged] = [0, 0, 0];
  let firstDamaged: { text: string; number: number } | undefined;
  // Each record waits for the next, since a file of one line is not JSON Lines.
  let waiting: DataRecord | undefined;
  for (const line of linesOf(path)) {
    number++;
    const text = line.toString().trim();
    if (text === '') continue;
    const index = records + damaged;
    // One JSON value over many lines opens with a bracket alone, and is not worth trying line by line.
    if ((index === 0 && /^[[{]$/.test(text)) || damaged > records + 100) throw new OtherLayout();
    const value = recordIn(text);
    if (value === undefined) {
      damaged++;
      firstDamaged ??= { text, number };
      continue;
    }
    if (!isUtf8(line)) throw new OtherLayout();
    if (waiting) yield waiting;
    waiting = { value, file, index, place: `${file}:${number}`, size: line.length };
    records++;
  }
  if (!waiting || records + damaged === 1 || records < damaged) throw new OtherLayout();
  if (firstDamaged && !tally) parseJson(firstDamaged.text, file, firstDamaged.number);
  if (firstDamaged && tally) note(tally, 'damaged lines left out', damaged, `${file}:${firstDamaged.number}`);
  yield waiting;
}

function* readWhole(path: string, file: string): Generator<DataRecord> {
  const text = readText(path, { maxBytes: MAX_DATA_BYTES }).trimEnd();
  if (text === '') throw new InputError(`${file}: the file is empty. Name a file that holds conversations.`);
  // OpenTelemetry's console exporter and `jq` write indented objects one after another.
  const objects = text.startsWith('{') ? text.split(/\n(?=\{)(?<=\n\}\s{0,9}\n)/) : [];
  if (objects.length > 1) {
    let line = 1;
    for (const [index, object] of objects.entries()) {
      yield { ...itemPlace(file, index), value: parseJson(object, file, line) };
      line += object.split('\n').length;
    }
    return;
  }
  const value = parseJson(text, file, 1);
  if (!Array.isArray(value)) return yield { value, file, index: 0, place: file };
  if (value.length === 0)
    throw new InputError(`${file}: the list is empty. Name a file that holds conversations.`);
  yield* value.map((item, index) => ({ ...itemPlace(file, index), value: item }));
}

function recordIn(line: string): object | undefined {
  try {
    return /^[[{]/.test(line) ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Runs `read` on each record of an agent's log. One that it cannot read is counted, like a damaged line. */
export function readEach(
  records: readonly DataRecord[],
  tally: Tally,
  read: (value: JsonObject, record: DataRecord) => void,
): void {
  for (const record of records) {
    try {
      if (isObject(record.value)) read(record.value, record);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      note(tally, 'records left out because they could not be read', 1, record.place);
    }
  }
}

function isDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1));
}

export function refuseDeep(value: unknown, place: string): void {
  if (isDeeper(value, MAX_DEPTH))
    throw new InputError(
      `${place}: data is nested past the limit of ${MAX_DEPTH} levels. Remove that record.`,
    );
}

function parseJson(text: string, label: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const reason = messageOf(error);
    const line = firstLine + text.slice(0, offsetOf(reason, text)).split('\n').length - 1;
    // The rest of the parser's message quotes the file, which may be private.
    const brief = reason.replace(/(, (\.\.\.)?"| in JSON| at position).*/s, '');
    throw new InputError(
      `${label}:${line}: not valid JSON (${brief}). Repair it, or export the file again as JSON or JSON Lines.`,
    );
  }
}

/** The parser gives a position, or quotes the ten characters on each side of the fault. */
function offsetOf(reason: string, text: string): number {
  const position = /at position (\d+)/.exec(reason)?.[1];
  if (position !== undefined) return Number(position);
  const around = /, \.\.\."(.*)"(\.\.\.)? is not valid JSON$/s.exec(reason)?.[1];
  if (around !== undefined) return text.indexOf(around) + 10;
  return reason.includes('end of JSON') ? text.length : 0;
}

/** Of the bytes on disk, so that it can be compared with a published checksum. */
export async function sha256Of(file: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) digest.update(chunk);
  return digest.digest('hex');
}
