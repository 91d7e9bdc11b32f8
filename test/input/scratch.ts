import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { InputError } from '../../harness/errors/errors.ts';

/** A folder holding these files, removed when the test ends. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'ctxbench-input-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileWith = (content, name = 'a.yaml') => join(folderWith({ [name]: content }), name);

/** The message of the InputError that `action` throws, with scratch folders cut from its paths. */
export async function refusal(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof InputError) return error.message.replace(/\S*ctxbench-input-\w+\//g, '');
    throw error;
  }
  throw new Error('The input was accepted.');
}
