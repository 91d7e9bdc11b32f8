/** The id of a call that its provider gave none, from its place in the reply. */
export const idAt = (index: number): string => `call_${index + 1}`;

/**
 * Makes the call ids of one request unique and acceptable. A new id depends only on earlier messages, so a
 * cached prefix holds. Results are paired within their round, and one without a call keeps its id.
 */
export class CallIds {
  readonly #legal: (id: string) => string;
  readonly #maxLength: number;
  /** For each id in use, the last suffix given to a repeat of it. */
  readonly #used = new Map<string, number>();
  /** The calls of this round that have no result yet. */
  #waiting: { readonly id: string; readonly unique: string }[] = [];

  constructor(maxLength: number, legal: (id: string) => string = (id) => id) {
    this.#maxLength = maxLength;
    this.#legal = legal;
  }

  startRound(): void {
    this.#waiting = [];
  }

  call(id: string): string {
    const base = this.#legal(id).slice(0, this.#maxLength) || 'call';
    let unique = base;
    while (this.#used.has(unique)) {
      const repeat = (this.#used.get(base) ?? 1) + 1;
      this.#used.set(base, repeat);
      unique = `${base.slice(0, this.#maxLength - `_${repeat}`.length)}_${repeat}`;
    }
    this.#used.set(unique, 1);
    this.#waiting.push({ id, unique });
    return unique;
  }

  result(id: string): string {
    const at = this.#waiting.findIndex((call) => call.id === id);
    return at === -1 ? id : (this.#waiting.splice(at, 1)[0]?.unique as string);
  }
}

export const wordCharacters = (id: string): string => (/[^\w-]/.test(id) ? id.replace(/[^\w-]/g, '_') : id);
