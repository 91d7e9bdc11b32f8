import { stemmer } from 'stemmer';
import { BASE_FORMS, STOP_WORDS } from './english.ts';

const ACCENTS = /[\u0300-\u036f]/g;
/** Words that begin alike are often forms of one word, in languages that the stemmer does not know too. */
const SHARED_START = 5;
const RECENT_BITS = 16;
/** A vocabulary with more words is left to the conversations that use it, so that memory stays bounded. */
const MOST_WORDS = 200_000;

/** From 1 for the digits and small letters, and 0 for any other byte. */
const CODES = Uint8Array.from(
  { length: 256 },
  (_, byte) => '0123456789abcdefghijklmnopqrstuvwxyz'.indexOf(String.fromCharCode(byte)) + 1,
);
let scratch = Buffer.alloc(0);

/** A term's number in its vocabulary. */
export type Term = number;
export const STOP_WORD: Term = -1;

/** Numbers the terms that texts are searched by. It remembers each word's, since stemming is slow. */
export class Vocabulary {
  /** By term. */
  readonly spellings: string[] = [];
  /** By term: a number that it shares with the terms that begin as it does. Undefined for a short one. */
  readonly families: (number | undefined)[] = [];
  readonly #starts = new Map<string, number>();
  readonly #terms = new Map<string, Term>();
  readonly #words = new Map<string, Term>();
  /** The short words met last: two numbers that spell the word, its term, and a gap. */
  readonly #recent = new Int32Array(4 << RECENT_BITS);

  get isFull(): boolean {
    return this.#words.size + this.#terms.size > MOST_WORDS;
  }

  /** The term that is spelled just so. */
  term(spelling: string): Term {
    return this.#terms.getOrInsertComputed(spelling, () => {
      const start = spelling.slice(0, SHARED_START);
      const isLong = start.length === SHARED_START;
      this.families.push(isLong ? this.#starts.getOrInsert(start, this.#starts.size) : undefined);
      return this.spellings.push(spelling) - 1;
    });
  }

  termOfWord(word: string): Term {
    const known = this.#words.get(word);
    if (known !== undefined) return known;
    // A piece of a string would keep the whole message in memory.
    const own = structuredClone(word);
    const plain = own.normalize('NFD').replace(ACCENTS, '');
    const stem = STOP_WORDS.has(plain) ? '' : stemmer(BASE_FORMS.get(plain) ?? plain);
    return this.#words.getOrInsert(own, stem === '' ? STOP_WORD : this.term(stem));
  }

  /** Adds the terms of a lower-case ASCII text. It makes no string of a word that it has met, which is most of the work. */
  addAscii(text: string, terms: Term[]): void {
    const recent = this.#recent;
    // Bytes are read quicker than a string's characters. The space ends the last word.
    if (scratch.length <= text.length) scratch = Buffer.alloc(2 * text.length + 1);
    const bytes = scratch;
    const length = bytes.write(text, 'latin1');
    bytes[length] = 32;
    for (let at = 0; at < length; at++) {
      const start = at;
      // Six bits a character, five characters a number.
      let low = 0;
      let high = 0;
      for (let code = CODES[bytes[at] as number]; code; code = CODES[bytes[++at] as number]) {
        high = (high << 6) | (low >>> 24);
        low = ((low & 0xffffff) << 6) | code;
      }
      if (at === start) continue;
      const slot = (Math.imul(low ^ Math.imul(high, 0x85ebca6b), 0x9e3779b1) >>> (32 - RECENT_BITS)) << 2;
      let term = recent[slot + 2] as Term;
      if (at - start > 10) term = this.termOfWord(text.slice(start, at));
      else if (recent[slot] !== low || recent[slot + 1] !== high) {
        term = this.termOfWord(text.slice(start, at));
        recent[slot] = low;
        recent[slot + 1] = high;
        recent[slot + 2] = term;
      }
      if (term !== STOP_WORD) terms.push(term);
    }
  }
}

let shared: Vocabulary | undefined;

/** Conversations share one, as they share most of their words. */
export function sharedVocabulary(): Vocabulary {
  if (!shared || shared.isFull) shared = new Vocabulary();
  return shared;
}
