import type { Message } from '../../harness/messages/message.ts';
import { bestFew, bestFirst } from './best-first.ts';
import type { Postings } from './dictionary.ts';
import { type HistoryIndex, type Passage, splitLabel } from './history-index.ts';
import { termsOf } from './terms.ts';
import type { Term } from './vocabulary.ts';

/** BM25's two constants. */
const SATURATION = 1.5;
const LENGTH_PENALTY = 0.7;
/** The share of a match that goes to the passages around it. A reply seldom repeats its question's words. */
const NEIGHBOURS = Float64Array.of(0.18, 0.2, 0.3, 0.5, 1, 0.65, 0.42, 0.2, 0.18);
const ALONE = Float64Array.of(1);
/** What a term's other matches nearby add to its best one: covering more terms should count for more. */
const REPEAT_WEIGHT = 0.1;
/** For a term that begins as one of the question's does. */
const RELATIVE_WEIGHT = 0.5;
const MAX_RELATIVES = 6;
/** For a passage whose speaker or date the question names. */
const LABEL_BOOST = 2;
/** The rare terms of the best passages are searched for too. */
const FEEDBACK = { passages: 5, terms: 15, weight: 0.15 };
/** Postings read for each passage that would fit the budget, so that a long history costs no more. */
const POSTINGS_PER_PASSAGE = 6;
const MIN_POSTINGS = 200;
const MAX_QUERY_TERMS = 200;
const RING = 16;

interface QueryTerm {
  readonly postings: Postings;
  readonly weight: number;
  readonly spread: Float64Array;
}

/** Sums of matches, and scores, by passage. Only those of the passages in `found` mean anything. */
interface Tally {
  readonly found: number[];
  readonly sums: Float64Array;
  readonly scores: Float64Array;
  /** The best share that one term has given to each of the last `RING` passages. */
  readonly peaks: Float64Array;
}

// Each index reuses its tally, since a new one would cost every request time in proportion to the history.
const tallies = new WeakMap<HistoryIndex, Tally>();

/** The passages that bear on `question`, best first. The result holds until the next call on this index. */
export function rankPassages(index: HistoryIndex, question: Message, tokens: number): Iterable<number> {
  const tally = emptyTally(index);
  const room = (tokens * index.passages.length) / index.totalTokens;
  const maxPostings = Math.max(MIN_POSTINGS, Math.round(POSTINGS_PER_PASSAGE * room));
  const { terms, labels } = queryFor(index, question);

  addMatches(index, tally, terms, maxPostings);
  score(index, tally, labels);
  const best = bestFew(tally.found, tally.scores, FEEDBACK.passages);
  addMatches(index, tally, feedbackTerms(index, tally, best, terms), maxPostings / 2);
  score(index, tally, labels);
  return bestFirst(tally.found.slice(), tally.scores);
}

function emptyTally(index: HistoryIndex): Tally {
  const size = index.passages.length;
  const last = tallies.get(index);
  if (last && last.sums.length >= size) {
    for (const at of last.found.splice(0)) last.sums[at] = 0;
    return last;
  }
  const [sums, scores] = [new Float64Array(2 * size), new Float64Array(2 * size)];
  const tally = { found: [], sums, scores, peaks: new Float64Array(RING) };
  tallies.set(index, tally);
  return tally;
}

const frequency = (postings: Postings | undefined): number => postings?.passages.length ?? 0;

function rarity(index: HistoryIndex, passages: number): number {
  const all = index.passages.length;
  return Math.log(1 + (Math.max(0, all - passages) + 0.5) / (passages + 0.5));
}

interface Query {
  readonly terms: readonly QueryTerm[];
  readonly labels: readonly Postings[];
}

const lastQueries = new WeakMap<
  HistoryIndex,
  { question: Message; newest: Passage | undefined; query: Query }
>();

/** Every tool round of a turn asks the same question of the same passages. */
function queryFor(index: HistoryIndex, question: Message): Query {
  const [last, newest] = [lastQueries.get(index), index.passages.at(-1)];
  if (last?.question === question && last.newest === newest) return last.query;
  const query = parseQuestion(index, question);
  lastQueries.set(index, { question, newest, query });
  return query;
}

function parseQuestion(index: HistoryIndex, question: Message): Query {
  const { label, body } = splitLabel(question);
  const asked = new Set(termsOf(body, index.vocabulary));
  const words = [...new Set([...asked, ...termsOf(label, index.vocabulary)])].slice(0, MAX_QUERY_TERMS);
  const terms: QueryTerm[] = [];
  const labels: Postings[] = [];
  for (const word of words) {
    const inText = index.terms.get(word);
    const inLabel = index.labels.get(word);
    const passages = frequency(inText) + frequency(inLabel);
    const weight = rarity(index, passages);
    if (inText) terms.push({ postings: inText, weight, spread: NEIGHBOURS });
    if (inLabel) terms.push({ postings: inLabel, weight, spread: ALONE });
    // The question's own label says who asks and when, not whom it is about.
    if (inLabel && asked.has(word)) labels.push(inLabel);
    for (const postings of relatives(index, word)) {
      const weight = RELATIVE_WEIGHT * rarity(index, passages + frequency(postings));
      terms.push({ postings, weight, spread: ALONE });
    }
  }
  return { terms, labels };
}

/** A start that many words share is no sign of kinship, and neither is that of an id. */
const relatives = (index: HistoryIndex, term: Term): readonly Postings[] =>
  /\d/.test(index.vocabulary.spellings[term] as string) ? [] : index.terms.relativesOf(term, MAX_RELATIVES);

function feedbackTerms(
  index: HistoryIndex,
  tally: Tally,
  best: readonly number[],
  asked: readonly QueryTerm[],
): QueryTerm[] {
  const supported: Postings[] = [];
  for (const at of best) {
    for (const postings of (index.passages[at] as Passage).terms) {
      // A term that stands nowhere else leads nowhere.
      if (frequency(postings) === 1) continue;
      if (postings.support === 0) supported.push(postings);
      postings.support += tally.scores[at] as number;
    }
  }
  for (const { postings } of asked) postings.support = 0;
  // Reversed, so that among equals the first found wins.
  supported.reverse();
  const worths = new Float64Array(supported.length);
  const candidates: number[] = [];
  for (let at = 0; at < supported.length; at++) {
    const postings = supported[at] as Postings;
    worths[at] = postings.support * rarity(index, frequency(postings));
    if (postings.support > 0) candidates.push(at);
    postings.support = 0;
  }
  const chosen = bestFew(candidates, worths, FEEDBACK.terms);
  const most = worths[chosen[0] as number] as number;
  return chosen.map((at) => {
    const postings = supported[at] as Postings;
    const weight = FEEDBACK.weight * ((worths[at] as number) / most) * rarity(index, frequency(postings));
    return { postings, weight, spread: ALONE };
  });
}

/** Reads the weightiest terms first, and of the last one that it can afford, the newest postings. */
function addMatches(
  index: HistoryIndex,
  tally: Tally,
  terms: readonly QueryTerm[],
  maxPostings: number,
): void {
  let left = Math.floor(maxPostings);
  for (const term of terms.toSorted((a, b) => b.weight - a.weight)) {
    const count = Math.min(left, frequency(term.postings));
    if (count > 0) addTerm(index, tally, term, frequency(term.postings) - count);
    left -= count;
  }
}

function addTerm(index: HistoryIndex, { found, sums, peaks }: Tally, term: QueryTerm, from: number): void {
  const { postings, weight, spread } = term;
  const { lengths } = index;
  const size = lengths.length;
  const meanLength = Math.max(1, index.totalLength / size);
  const reach = spread.length >> 1;
  let reached = -1;
  for (let posting = from; posting < postings.passages.length; posting++) {
    const at = postings.passages[posting] as number;
    const count = postings.counts[posting] as number;
    const norm = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * (lengths[at] as number)) / meanLength;
    const match = (weight * count * (SATURATION + 1)) / (count + SATURATION * norm);
    const last = Math.min(size - 1, at + reach);
    for (let near = Math.max(0, at - reach); near <= last; near++) {
      const share = match * (spread[near - at + reach] as number);
      const slot = near & (RING - 1);
      const peak = near > reached ? 0 : (peaks[slot] as number);
      const sum = sums[near] as number;
      peaks[slot] = Math.max(peak, share);
      if (sum === 0) found.push(near);
      sums[near] = sum + Math.max(0, share - peak) + REPEAT_WEIGHT * share;
    }
    reached = last;
  }
}

function score(index: HistoryIndex, { found, sums, scores }: Tally, labels: readonly Postings[]): void {
  const { passages, densities } = index;
  for (const at of found) scores[at] = (sums[at] as number) * (densities[at] as number);
  for (const label of labels) {
    // Whichever list is shorter is read: a speaker's name is on half of all messages.
    const labelled =
      frequency(label) <= found.length
        ? label.passages
        : found.filter((at) => passages[at]?.labels.includes(label));
    for (const at of labelled) scores[at] = (scores[at] as number) * LABEL_BOOST;
  }
}
