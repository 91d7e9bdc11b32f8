import { existsSync, mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../harness/errors/errors.ts';

/** Node's `recursive` option loops for ever where a parent exists but takes no children, as in /proc. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    // Shards that start together make the same parent.
    if (!existsSync(folder)) throw error;
  }
}

/** Makes the folder and tries a write, so that a bad path is found before any call is paid for. */
export function requireWritable(folder: string, flag: string): void {
  try {
    makeFolder(resolve(folder));
    rmdirSync(mkdtempSync(join(folder, '.ctxbench-')));
  } catch (error) {
    throw new InputError(`Cannot write to ${folder} (${messageOf(error)}). Give ${flag} another path.`);
  }
}
