import { mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../harness/errors/errors.ts';

/** Makes the folder and tries a write, so that a bad path is found before any call is paid for. */
export function requireWritable(folder: string, flag: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    rmdirSync(mkdtempSync(join(folder, '.ctxbench-')));
  } catch (error) {
    throw new InputError(`Cannot write to ${folder} (${messageOf(error)}). Give ${flag} another path.`);
  }
}
