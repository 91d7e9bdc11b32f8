import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A small run never touches the disk. */
const IN_MEMORY_BYTES = 32_000_000;

/** Reads back what a spool was given, or a range of it. */
export type Spooled = (start?: number, end?: number) => Uint8Array;

/** Holds bytes until they are needed: in memory at first, then in a temporary file. */
export class Spool implements Disposable {
  #room: number;
  #descriptor: number | undefined;
  #length = 0;

  constructor(inMemoryBytes = IN_MEMORY_BYTES) {
    this.#room = inMemoryBytes;
  }

  add(bytes: Uint8Array): Spooled {
    this.#room -= bytes.length;
    return (this.#room < 0 && this.#write(bytes)) || inMemory(bytes);
  }

  /** Undefined if the disk refuses. The bytes are finished work, so they then stay in memory. */
  #write(bytes: Uint8Array): Spooled | undefined {
    const [position, { length }] = [this.#length, bytes];
    try {
      this.#descriptor ??= openNameless();
      if (writeSync(this.#descriptor, bytes, 0, length, position) < length) return undefined;
    } catch {
      return undefined;
    }
    this.#length += length;
    return (start = 0, end = length) => {
      const read = Buffer.allocUnsafe(end - start);
      readSync(this.#descriptor as number, read, 0, read.length, position + start);
      return read;
    };
  }

  [Symbol.dispose](): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

const inMemory =
  (bytes: Uint8Array): Spooled =>
  (start, end) =>
    bytes.subarray(start, end);

/** The file may hold private logs. With no name, it goes with the process, however that ends. */
function openNameless(): number {
  const file = join(tmpdir(), `ctxbench-${randomUUID()}`);
  const descriptor = openSync(file, 'wx+', 0o600);
  rmSync(file);
  return descriptor;
}
