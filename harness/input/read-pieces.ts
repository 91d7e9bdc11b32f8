// Reads a file piece by piece, since Node's longest string is about 536 million characters.
import { closeSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 18;

function* chunksOf(file: string): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The pieces between the bytes that `nextCut` finds. It is shown each byte once, and gives -1 at a chunk's end. */
function* split(
  chunks: Iterable<Buffer>,
  nextCut: (chunk: Buffer, from: number) => number,
): Generator<Buffer> {
  let held: Buffer[] = [];
  for (const chunk of chunks) {
    let start = 0;
    for (let cut = nextCut(chunk, 0); cut !== -1; cut = nextCut(chunk, start)) {
      const last = chunk.subarray(start, cut);
      yield held.length === 0 ? last : Buffer.concat([...held, last]);
      held = [];
      start = cut + 1;
    }
    held.push(chunk.subarray(start));
  }
  yield Buffer.concat(held);
}

const [LINE_FEED, RETURN, QUOTE, BACKSLASH, COMMA] = [10, 13, 34, 92, 44];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** A line may keep the carriage return at its end. */
export function* linesOf(file: string): Generator<Buffer> {
  let feeds = 0;
  const lines = split(chunksOf(file), (chunk, from) => {
    const cut = chunk.indexOf(LINE_FEED, from);
    if (cut !== -1) feeds++;
    return cut;
  });
  for (const line of lines) {
    if (feeds > 0) yield line;
    else yield* split([line], (chunk, from) => chunk.indexOf(RETURN, from));
  }
}

export const linesIn = (bytes: Buffer): Generator<Buffer> =>
  split([bytes], (chunk, from) => chunk.indexOf(LINE_FEED, from));

/** Searching natively is quicker than a loop only beyond this many bytes. */
const SHORT_STRING = 16;

/** The quote that ends a string. If the chunk ends first: its length, plus one if the next byte is escaped. */
function stringEnd(chunk: Buffer, from: number): number {
  for (let start = from; ;) {
    let end = start;
    while (end < start + SHORT_STRING && end < chunk.length && chunk[end] !== QUOTE) end++;
    if (end < chunk.length && chunk[end] !== QUOTE) end = chunk.indexOf(QUOTE, end);
    if (end === -1) end = chunk.length;
    let backslashes = 0;
    while (end - backslashes > start && chunk[end - backslashes - 1] === BACKSLASH) backslashes++;
    if (end === chunk.length || backslashes % 2 === 0) return end + (backslashes % 2);
    start = end + 1;
  }
}

/** White space, and the bytes of a byte-order mark. */
const PADDING = [9, LINE_FEED, RETURN, 32, 0xef, 0xbb, 0xbf];

/** The bytes of each item of a file that holds one JSON list. It throws a SyntaxError at the first sign of anything else. */
export function* itemsOf(file: string): Generator<Buffer> {
  const state = { depth: 0, inString: false, isClosed: false, skip: 0 };

  function nextCut(chunk: Buffer, from: number): number {
    let { depth, inString } = state;
    let at = from + state.skip;
    for (; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (inString) {
        at = stringEnd(chunk, at);
        if (at >= chunk.length) break;
        inString = false;
      } else if (depth === 0) {
        if (PADDING.includes(byte)) continue;
        if (byte !== OPEN_LIST || state.isClosed) throw new SyntaxError('text outside the list');
        depth++;
        break;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
      else if (byte === COMMA && depth === 1) break;
      else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && --depth === 0) {
        if (byte !== CLOSE_LIST) throw new SyntaxError('the list ends with a brace');
        state.isClosed = true;
        break;
      }
    }
    // A backslash at the end of a chunk escapes the first byte of the next.
    Object.assign(state, { depth, inString, skip: Math.max(0, at - chunk.length) });
    return at < chunk.length ? at : -1;
  }

  // The first piece is what comes before the list, and the last is what follows it.
  let count = 0;
  let previous: Buffer | undefined;
  for (const piece of split(chunksOf(file), nextCut)) {
    if (count++ > 1) yield previous as Buffer;
    previous = piece;
  }
  if (!state.isClosed) throw new SyntaxError('the list does not end');
}
