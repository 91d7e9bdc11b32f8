import { fold } from '../../harness/scoring/text-match.ts';
import { STOP_WORD, type Term, type Vocabulary } from './vocabulary.ts';

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`;
const WORDS = new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, 'gu');
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const NOT_ASCII = /[^\0-\x7f]/;
const HAN = /\p{sc=Han}/u;
/** "won't" is no form of "win", nor "don't" a name. */
const NEGATED_VERB = /\b[a-z]{2,6}n't\b/g;

const withoutNegatedVerbs = (text: string): string =>
  text.includes("'t") ? text.replace(NEGATED_VERB, '') : text;

/** The terms that a text is searched by, added to `terms`. */
export function termsOf(text: string, vocabulary: Vocabulary, terms: Term[] = []): Term[] {
  const isAscii = !NOT_ASCII.test(text);
  const folded = withoutNegatedVerbs(isAscii ? text.toLowerCase() : fold(text));
  let done = 0;
  // Only the stretches between spaces that hold other characters need the slower pattern.
  for (let at = isAscii ? -1 : otherAfter(folded, 0); at !== -1; at = otherAfter(folded, done)) {
    const start = folded.lastIndexOf(' ', at) + 1;
    vocabulary.addAscii(folded.slice(done, start), terms);
    done = folded.indexOf(' ', at) + 1 || folded.length;
    for (const word of folded.slice(start, done).match(WORDS) ?? []) addWord(word, vocabulary, terms);
  }
  vocabulary.addAscii(folded.slice(done), terms);
  return terms;
}

function otherAfter(text: string, from: number): number {
  const at = text.slice(from).search(NOT_ASCII);
  return at === -1 ? at : from + at;
}

function addWord(word: string, vocabulary: Vocabulary, terms: Term[]): void {
  if (word < '\x80' || !STARTS_UNSPACED.test(word)) {
    const term = vocabulary.termOfWord(word);
    if (term !== STOP_WORD) terms.push(term);
    return;
  }
  // Without spaces there are no words to go by. Pairs of characters stand in, and each Han character too.
  let previous = '';
  for (const character of word) {
    if (previous !== '') terms.push(vocabulary.term(previous + character));
    if (character === word || HAN.test(character)) terms.push(vocabulary.term(character));
    previous = character;
  }
}
