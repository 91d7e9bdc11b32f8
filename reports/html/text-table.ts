import { findExpected } from './find-expected.ts';
import type { Text, TextId } from './page-data.ts';
import { bytesOf, scriptJson } from './script-json.ts';

/** The lengths to which texts are cut: the first at which all of them fit. */
const LENGTHS = [16_000, 8000, 4000, 2000, 1000, 500];
const SHORTEST = 240;

/** Keeps the start and, since that is what a reader looks for, the part around `expected`. */
function cut(text: string, length: number, expected: string | undefined): Text {
  if (text.length <= length) return text;
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  const [place] = expected === undefined ? [] : findExpected(text, expected);
  if (!place || place[1] <= length || place[0] <= length * 0.75) {
    return [text.slice(0, whole(length)), text.length - whole(length)];
  }
  const head = whole(length / 2);
  const from = whole(place[0] - length / 4);
  const to = whole(Math.min(text.length, place[0] + length / 4));
  const pieces = [text.slice(0, head), from - head, text.slice(from, to)];
  return to < text.length ? [...pieces, text.length - to] : pieces;
}

/** Every distinct text of the page, once. */
export class TextTable {
  readonly #ids = new Map<string, TextId>();
  readonly #texts: string[] = [];
  readonly #expected = new Map<TextId, string>();
  #kept = 0;

  /** `expected` is a part of the text that a cut must leave in. */
  add(text: string, expected?: string): TextId {
    let id = this.#ids.get(text);
    if (id === undefined) {
      id = this.#texts.push(text) - 1;
      this.#ids.set(text, id);
    }
    if (expected !== undefined && id >= this.#kept) this.#expected.set(id, expected);
    return id;
  }

  /** The least room that the texts added since the last `keep` can take. */
  newBytes(): number {
    return bytesOf(this.#cut(this.#kept, SHORTEST));
  }

  keep(): void {
    this.#kept = this.#texts.length;
  }

  discard(): void {
    for (const [offset, text] of this.#texts.splice(this.#kept).entries()) {
      this.#ids.delete(text);
      this.#expected.delete(this.#kept + offset);
    }
  }

  /** As much of each text as fits in `bytes`. */
  toJson(bytes: number): string {
    for (const length of LENGTHS) {
      if (this.#texts.reduce((sum, text) => sum + Math.min(text.length, length), 0) > bytes) continue;
      const json = scriptJson(this.#cut(0, length));
      if (Buffer.byteLength(json) <= bytes) return json;
    }
    return scriptJson(this.#cut(0, SHORTEST));
  }

  #cut(from: TextId, length: number): Text[] {
    return this.#texts.slice(from).map((text, at) => cut(text, length, this.#expected.get(from + at)));
  }
}
