// Counts o200k_base tokens with gpt-tokenizer's vocabulary and pattern. Its own counter makes a string of every
// word and a list of every token, and builds a table of 200,000 strings first; counting needs none of those.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

type Library = typeof import('gpt-tokenizer/encoding/o200k_base');
type Patterns = typeof import('gpt-tokenizer/encodingParams/constants');

/** The table's capacity: the 200,000 tokens, and then the first pieces met that take several. */
const CAPACITY = 300_000;
const SLOT_BITS = 19;
/** Merging takes time with the square of a piece's length, so a longer one goes to the library. */
const LONGEST_PIECE = 2000;
/** Marks such as `<|endoftext|>` are ordinary text in a message. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** A hash table of byte strings, numbered in the order of adding. */
class Table {
  size = 0;
  readonly #bytes = new Uint8Array(3_000_000);
  readonly #starts = new Int32Array(CAPACITY + 1);
  readonly #slots = new Int32Array(1 << SLOT_BITS).fill(CAPACITY);

  /** Gives its number, or `CAPACITY` if the table is full. */
  add(bytes: Uint8Array, start: number, end: number): number {
    let own = this.#starts[this.size] as number;
    if (this.size === CAPACITY || own + end - start > this.#bytes.length) return CAPACITY;
    for (let at = start; at < end; at++) this.#bytes[own++] = bytes[at] as number;
    this.#starts[this.size + 1] = own;
    this.#slots[this.#slotOf(bytes, start, end)] = this.size;
    return this.size++;
  }

  /** Gives its number, or `CAPACITY` if it was not added. */
  find(bytes: Uint8Array, start: number, end: number): number {
    return this.#slots[this.#slotOf(bytes, start, end)] as number;
  }

  /** The slot that holds these bytes, or the empty one where they would go. */
  #slotOf(bytes: Uint8Array, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash + (bytes[at] as number) + 1, 0x9e3779b1);
    for (let slot = hash >>> (32 - SLOT_BITS); ; slot = (slot + 1) & ((1 << SLOT_BITS) - 1)) {
      const number = this.#slots[slot] as number;
      if (number === CAPACITY) return slot;
      let own = this.#starts[number] as number;
      if ((this.#starts[number + 1] as number) - own !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === this.#bytes[own++]) at++;
      if (at === end) return slot;
    }
  }
}

/** Each line holds a token in base 64, a space and its rank. They come in order, so a token's number is its rank. */
function readTokens(file: Buffer): Table {
  const digits = new Uint8Array(128);
  const alphabet = Buffer.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/');
  for (const [digit, code] of alphabet.entries()) digits[code] = digit;
  const [padding, space, newline] = Buffer.from('= \n');
  const table = new Table();
  const token = Buffer.alloc(LONGEST_PIECE);
  for (let at = 0; at < file.length; at++) {
    let length = 0;
    for (let bits = 0, held = 0; file[at] !== space && file[at] !== padding; at++) {
      bits = (bits << 6) | (digits[file[at] as number] as number);
      held += 6;
      if (held < 8) continue;
      held -= 8;
      token[length++] = bits >> held;
    }
    while (at < file.length && file[at] !== newline) at++;
    table.add(token, 0, length);
  }
  return table;
}

/** The kinds of byte that the pattern tells apart. Each is a bit, so that several are tested at once. */
const UPPER = 1;
const LOWER = 2;
const DIGIT = 4;
const MARK = 8;
const BLANK = 16;
const BREAK = 32;
const WIDE = 64;
const END = 128;
/** No UTF-8 holds this byte, so it marks the end of a text. */
const END_BYTE = 255;
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte > 127) return byte === END_BYTE ? END : WIDE;
  const kind = [/[A-Z]/, /[a-z]/, /\d/, /\S/, /[^\r\n]/, /\s/].findIndex((each) =>
    each.test(String.fromCharCode(byte)),
  );
  return 1 << kind;
});
const SPACE = 32;
const APOSTROPHE = 39;
const SLASH = 47;

const kindAt = (bytes: Uint8Array, at: number): number => KINDS[bytes[at] as number] as number;

function skip(bytes: Uint8Array, from: number, kinds: number): number {
  let at = from;
  while (kindAt(bytes, at) & kinds) at++;
  return at;
}

/**
 * Where the piece at `start` ends: a word with the character before it, up to three digits, a run of marks, or
 * white space. This is the pattern for plain ASCII. It gives -1 where the pattern itself must decide.
 */
function asciiPieceEnd(bytes: Uint8Array, start: number): number {
  const kind = kindAt(bytes, start);
  const word = kind & (MARK | BLANK) ? start + 1 : start;
  const marks = bytes[start] === SPACE ? start + 1 : start;
  let end = start;
  if (kindAt(bytes, word) & (UPPER | LOWER)) {
    end = skip(bytes, skip(bytes, word, UPPER), LOWER);
    if (bytes[end] === APOSTROPHE) return -1;
  } else if (kind === DIGIT) {
    while (end < start + 3 && kindAt(bytes, end) === DIGIT) end++;
  } else if (kindAt(bytes, marks) === MARK) {
    end = skip(bytes, marks, MARK);
    while (kindAt(bytes, end) === BREAK || bytes[end] === SLASH) end++;
  } else {
    end = skip(bytes, start, BLANK | BREAK);
    if (kindAt(bytes, end) === WIDE) return -1;
    for (let at = end - 1; at >= start; at--) if (kindAt(bytes, at) === BREAK) return at + 1;
    // The last blank goes with what follows it.
    return end > start + 1 && kindAt(bytes, end) !== END ? end - 1 : end;
  }
  return kindAt(bytes, end) === WIDE ? -1 : end;
}

/** Where each part of a piece begins, and the rank of that part joined with the next. */
const [starts, ranks] = [new Int32Array(LONGEST_PIECE + 1), new Int32Array(LONGEST_PIECE + 1)];

/** Byte-pair encoding: joins the two neighbours that make the token of lowest rank, until no two make one. */
function countMerged(table: Table, tokens: number, bytes: Uint8Array, start: number, end: number): number {
  let parts = end - start;
  for (let at = 0; at <= parts; at++) starts[at] = start + at;
  for (let at = 0; at < parts - 1; at++) ranks[at] = table.find(bytes, start + at, start + at + 2);
  while (parts > 1) {
    let best = 0;
    for (let at = 1; at < parts - 1; at++) if ((ranks[at] as number) < (ranks[best] as number)) best = at;
    if ((ranks[best] as number) >= tokens) break;
    for (let at = best + 1; at < parts; at++) {
      starts[at] = starts[at + 1] as number;
      ranks[at] = ranks[at + 1] as number;
    }
    parts--;
    for (let at = Math.max(0, best - 1); at <= best && at < parts - 1; at++) {
      ranks[at] = table.find(bytes, starts[at] as number, starts[at + 2] as number);
    }
  }
  return parts;
}

/** Most pieces are this short, and fit three 32-bit words. */
const SHORT = 12;
const RECENT_BITS = 17;
/** By a length and then a word: the bits of that word which a piece of that length fills. */
const MASKS = Int32Array.from({ length: 4 * (SHORT + 1) }, (_, at) => {
  const bytes = Math.min(4, Math.max(0, (at >> 2) - 4 * (at & 3)));
  return 256 ** bytes - 1;
});

function loadCounter(): (text: string) => number {
  const load = createRequire(import.meta.url);
  const table = readTokens(readFileSync(load.resolve('gpt-tokenizer/data/o200k_base.tiktoken')));
  const tokens = table.size;
  /** By a number in the table: how many tokens that piece takes. */
  const counts = new Uint16Array(CAPACITY + 1);
  const { source, flags } = (load('gpt-tokenizer/encodingParams/constants') as Patterns)
    .O200K_TOKEN_SPLIT_REGEX;
  const pattern = new RegExp(source, flags.replace('g', 'y'));
  const reused = Buffer.alloc(1 << 20);

  function countPiece(bytes: Buffer, start: number, end: number): number {
    if (end - start === 1) return 1;
    if (end - start > LONGEST_PIECE) {
      const library = load('gpt-tokenizer/encoding/o200k_base') as Library;
      return library.countTokens(bytes.toString('utf8', start, end), AS_TEXT);
    }
    const known = table.find(bytes, start, end);
    if (known !== CAPACITY) return known < tokens ? 1 : (counts[known] as number);
    const count = countMerged(table, tokens, bytes, start, end);
    counts[table.add(bytes, start, end)] = count;
    return count;
  }

  /**
   * The short pieces met last: three words, then the count and the length. Looking one up reads one place in memory,
   * where the table reads three, and waiting for memory is most of the time that counting takes.
   */
  const recent = new Int32Array(4 << RECENT_BITS);

  function countShort(bytes: Buffer, words: DataView, start: number, length: number): number {
    const first = words.getInt32(start, true) & (MASKS[4 * length] as number);
    const second = words.getInt32(start + 4, true) & (MASKS[4 * length + 1] as number);
    const third = words.getInt32(start + 8, true) & (MASKS[4 * length + 2] as number);
    const hash = Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x85ebca6b) + Math.imul(third, 0xc2b2ae35);
    const slot = (hash >>> (32 - RECENT_BITS)) << 2;
    const known = recent[slot + 3] as number;
    if (
      recent[slot] === first &&
      recent[slot + 1] === second &&
      recent[slot + 2] === third &&
      (known & 15) === length
    )
      return known >> 4;
    const count = countPiece(bytes, start, start + length);
    recent[slot] = first;
    recent[slot + 1] = second;
    recent[slot + 2] = third;
    recent[slot + 3] = (count << 4) | length;
    return count;
  }

  const wordsOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const reusedWords = wordsOf(reused);

  return (text) => {
    const fits = 3 * text.length + SHORT < reused.length;
    const bytes = fits ? reused : Buffer.alloc(Buffer.byteLength(text) + SHORT);
    const words = fits ? reusedWords : wordsOf(bytes);
    const length = bytes.write(text);
    bytes[length] = END_BYTE;
    let count = 0;
    // `character` is the place in the text of the byte at `start`.
    for (let start = 0, character = 0, end = 0; start < length; start = end) {
      end = asciiPieceEnd(bytes, start);
      if (end === -1) {
        pattern.lastIndex = character;
        const [piece] = pattern.exec(text) as RegExpExecArray;
        end = start + Buffer.byteLength(piece);
        character += piece.length;
      } else character += end - start;
      count +=
        end - start > SHORT ? countPiece(bytes, start, end) : countShort(bytes, words, start, end - start);
    }
    return count;
  };
}

let counter: ((text: string) => number) | undefined;

export function countO200k(text: string): number {
  // A replay knows its counts already, so the vocabulary waits for a text that needs it.
  counter ??= loadCounter();
  return counter(text);
}
