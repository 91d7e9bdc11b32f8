import { closeSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';

const BUFFER_BYTES = 1 << 18;
export const MOST_BYTES_A_CHARACTER = 3;

function writeAll(descriptor: number, chunks: Iterable<string | Uint8Array>): void {
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  let used = 0;
  for (const chunk of chunks) {
    const isText = typeof chunk === 'string';
    const most = isText ? MOST_BYTES_A_CHARACTER * chunk.length : chunk.length;
    if (used + most > BUFFER_BYTES) {
      writeFileSync(descriptor, buffer.subarray(0, used));
      used = 0;
    }
    if (most > BUFFER_BYTES) writeFileSync(descriptor, chunk);
    else if (isText) used += buffer.write(chunk, used);
    else {
      buffer.set(chunk, used);
      used += most;
    }
  }
  writeFileSync(descriptor, buffer.subarray(0, used));
}

/** Writes a draft and renames it, so that the file is either as it was or whole, whenever the process dies. */
export function replaceFile(
  file: string,
  chunks: Iterable<string | Uint8Array>,
  draft = `${file}.${process.pid}.tmp`,
): void {
  const descriptor = openSync(draft, 'w');
  try {
    try {
      writeAll(descriptor, chunks);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
