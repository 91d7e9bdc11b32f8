import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A small run never touches the disk. */
const IN_MEMORY_BYTES = 32_000_000;

/** Reads back what a spool was given, or a range of it. */
export type Spooled = (start?: number, end?: number) => Uint8Array;

/** A file that grows at its end, and can be read meanwhile. It is made at the first write. */
export class GrowingFile implements Disposable {
  readonly #open: () => number;
  #descriptor: number | undefined;
  #length = 0;
  #hasFailed = false;

  constructor(open: () => number) {
    this.#open = open;
  }

  /** Undefined if the disk refuses this, or has refused anything before. */
  append(bytes: Uint8Array): Spooled | undefined {
    if (this.#hasFailed) return undefined;
    const [position, { length }] = [this.#length, bytes];
    try {
      this.#descriptor ??= this.#open();
      this.#hasFailed = writeSync(this.#descriptor, bytes, 0, length, position) < length;
    } catch {
      this.#hasFailed = true;
    }
    if (this.#hasFailed) return undefined;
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

/** The file may hold private logs. With no name, it goes with the process, however that ends. */
function openNameless(): number {
  const file = join(tmpdir(), `ctxbench-${randomUUID()}`);
  const descriptor = openSync(file, 'wx+', 0o600);
  rmSync(file);
  return descriptor;
}

const inMemory =
  (bytes: Uint8Array): Spooled =>
  (start, end) =>
    bytes.subarray(start, end);

/** Holds bytes until they are needed: in memory at first, then in a temporary file, or in memory if that fails. */
export class Spool implements Disposable {
  readonly #file = new GrowingFile(openNameless);
  #room = IN_MEMORY_BYTES;

  add(bytes: Uint8Array): Spooled {
    this.#room -= bytes.length;
    return (this.#room < 0 && this.#file.append(bytes)) || inMemory(bytes);
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
  }
}
