import { closeSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';

const BUFFERED_CHARACTERS = 1 << 16;

/** Replaces a file only once its new text is whole: `report DIR` writes over the very log that it read. */
export function writeChunks(file: string, chunks: Iterable<string>): void {
  const draft = `${file}.${process.pid}.tmp`;
  const descriptor = openSync(draft, 'w');
  try {
    try {
      let pending = '';
      for (const chunk of chunks) {
        pending += chunk;
        if (pending.length < BUFFERED_CHARACTERS) continue;
        writeFileSync(descriptor, pending);
        pending = '';
      }
      writeFileSync(descriptor, pending);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
