// The `map` key: a user's own function from a record to messages.
import { existsSync } from 'node:fs';
import { messageOf } from '../../harness/errors/errors.ts';
import { shownPath } from '../../harness/input/read-text.ts';
import { sessionOf } from './find-chats.ts';
import { isMessage } from './formats/messages.ts';
import type { Fault, TranscriptSpec } from './import-spec.ts';
import type { DataRecord } from './json-file.ts';

export type RecordMap = (record: unknown) => unknown;

export async function loadMap(path: string, fault: Fault): Promise<RecordMap> {
  const fail = (problem: string): Error => fault(['map'], `${shownPath(path)} ${problem}`);
  if (!existsSync(path)) throw fail('is not a file. Check the path, which is relative to the suite.');
  const { createJiti } = await import('jiti');
  const loaded = await createJiti(path)
    .import(path, { default: true })
    .catch((error: unknown) => {
      throw fail(`cannot be loaded: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`);
    });
  if (typeof loaded === 'function') return loaded as RecordMap;
  throw fail('has no function as its default export. Write: export default (record) => messages');
}

export async function mapped(
  records: readonly DataRecord[],
  map: RecordMap,
  spec: TranscriptSpec,
  fault: Fault,
): Promise<DataRecord[]> {
  const results: DataRecord[] = [];
  for (const record of records) {
    try {
      // Through JSON, so that dates and a framework's own classes read as they would from a file.
      const value = JSON.parse(JSON.stringify((await map(record.value)) ?? null));
      if (value !== null) results.push({ ...record, value, source: record.value });
    } catch (error) {
      throw fault(['map'], `${spec.map} failed on ${record.place}: ${messageOf(error)}`);
    }
  }
  return results;
}

/** Records that give one message each are the rows of a chat, not chats. So are the single exchanges of a session. */
export const gaveRows = (results: readonly DataRecord[]): boolean =>
  results.every(
    ({ value, source }) =>
      Array.isArray(value) && value.length <= (sessionOf([source]) === undefined ? 1 : 2),
  ) || results.some(({ value }) => isMessage(value));

export const asRows = (results: readonly DataRecord[]): DataRecord[] =>
  results.flatMap((record) => [record.value].flat().map((value) => ({ ...record, value })));
