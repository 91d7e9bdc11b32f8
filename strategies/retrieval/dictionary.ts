import SearchableMap from 'minisearch/SearchableMap';
import type { Term, Vocabulary } from './vocabulary.ts';

/** Where a term stands: passage numbers in rising order, each with the term's count there. */
export interface Postings {
  readonly passages: number[];
  readonly counts: number[];
  /** Scratch space for ranking, which leaves it at zero. */
  support: number;
}

interface Family {
  readonly terms: Term[];
  readonly postings: Postings[];
  /** Worked out when a question needs it. */
  inOrder: readonly Postings[];
}

/** The terms of an index. */
export class Dictionary {
  readonly #vocabulary: Vocabulary;
  readonly #postings = new Map<Term, Postings>();
  readonly #families = new Map<number | undefined, Family>();

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  get(term: Term): Postings | undefined {
    return this.#postings.get(term);
  }

  enter(term: Term): Postings {
    let postings = this.#postings.get(term);
    if (postings) return postings;
    postings = { passages: [], counts: [], support: 0 };
    this.#postings.set(term, postings);
    const start = this.#vocabulary.families[term];
    if (start === undefined) return postings;
    const family = this.#families.getOrInsertComputed(start, () => ({
      terms: [],
      postings: [],
      inOrder: [],
    }));
    family.terms.push(term);
    family.postings.push(postings);
    return postings;
  }

  /**
   * The other terms that begin as this one does, or none if there are more than `most`.
   * Their order settles ties in ranking, and so what is sent.
   */
  relativesOf(term: Term, most: number): readonly Postings[] {
    const family = this.#families.get(this.#vocabulary.families[term]);
    if (!family) return [];
    const own = this.get(term);
    const isRelative = (postings: Postings): boolean => postings !== own && postings.passages.length > 0;
    const relatives: Postings[] = [];
    for (const postings of family.postings)
      if (isRelative(postings) && relatives.push(postings) > most) return [];
    if (relatives.length < 2) return relatives;
    if (family.inOrder.length < family.terms.length) {
      const tree = SearchableMap.from(family.terms.map((each) => [this.#spellingOf(each), this.enter(each)]));
      family.inOrder = [...tree.values()];
    }
    return family.inOrder.filter(isRelative);
  }

  #spellingOf(term: Term): string {
    return this.#vocabulary.spellings[term] as string;
  }
}
