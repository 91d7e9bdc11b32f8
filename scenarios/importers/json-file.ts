import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { InputError, messageOf } from '../../harness/errors/errors.ts';
import { readText, shownPath } from '../../harness/input/read-text.ts';

/** A file is parsed as one string, and Node's longest is about 536 million characters. */
export const MAX_DATA_BYTES = 500_000_000;

/** An item of a JSON list, a line of JSON Lines, or a whole file that holds one object. */
export interface DataRecord {
  readonly value: unknown;
  /** How errors name it: `logs.jsonl:12` or `logs.json: item 12`. */
  readonly place: string;
}

/** Reads JSON or JSON Lines, whatever the file is called: logs come as `.json`, `.log` and `.txt` too. */
export function readRecords(file: string): DataRecord[] {
  const label = shownPath(file);
  const text = readText(file, { maxBytes: MAX_DATA_BYTES }).trimEnd();
  if (text === '') throw new InputError(`${label}: the file is empty. Name a file that holds conversations.`);
  const [, first = '', more] = /^\s*([^\n]*)(\n)?/.exec(text) ?? [];
  if (more && isJson(first)) {
    return text.split('\n').flatMap((line, at) => {
      return line.trim() === ''
        ? []
        : [{ value: parseJson(line, label, at + 1), place: `${label}:${at + 1}` }];
    });
  }
  const value = parseJson(text, label, 1);
  if (!Array.isArray(value)) return [{ value, place: label }];
  if (value.length === 0)
    throw new InputError(`${label}: the list is empty. Name a file that holds conversations.`);
  return value.map((item, at) => ({ value: item, place: `${label}: item ${at + 1}` }));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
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
  for await (const chunk of createReadStream(file)) digest.update(chunk);
  return digest.digest('hex');
}
