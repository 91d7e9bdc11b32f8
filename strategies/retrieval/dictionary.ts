import SearchableMap from 'minisearch/SearchableMap';

/** Words that begin alike are often forms of one word, in languages that the stemmer does not know too. */
export const SHARED_START = 5;

/** Where a term stands: passage numbers in rising order, each with the term's count there. */
export interface Postings {
  readonly passages: number[];
  readonly counts: number[];
  /** Scratch space for ranking, which leaves it at zero. */
  support: number;
}

interface Family {
  readonly terms: string[];
  /** Built when a question first needs it. Its order settles ties in ranking, and so what is sent. */
  tree: SearchableMap<Postings> | undefined;
  inTree: number;
}

/** The terms of an index. */
export class Dictionary {
  readonly #postings = new Map<string, Postings>();
  readonly #families = new Map<string, Family>();

  get(term: string): Postings | undefined {
    return this.#postings.get(term);
  }

  enter(term: string): Postings {
    let postings = this.#postings.get(term);
    if (postings) return postings;
    postings = { passages: [], counts: [], support: 0 };
    this.#postings.set(term, postings);
    if (term.length >= SHARED_START) {
      const start = term.slice(0, SHARED_START);
      this.#families
        .getOrInsertComputed(start, () => ({ terms: [], tree: undefined, inTree: 0 }))
        .terms.push(term);
    }
    return postings;
  }

  /** The terms that begin as this word does. */
  familyOf(word: string): Iterable<[string, Postings]> {
    const family = this.#families.get(word.slice(0, SHARED_START));
    if (!family) return [];
    family.tree ??= new SearchableMap();
    for (const term of family.terms.slice(family.inTree)) family.tree.set(term, this.enter(term));
    family.inTree = family.terms.length;
    return family.tree;
  }
}
