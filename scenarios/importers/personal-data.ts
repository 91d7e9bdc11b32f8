/** One kind of text to swap. */
export interface Rule {
  readonly kind: 'email' | 'phone' | 'card' | 'redacted';
  /** Has the `g` flag. */
  readonly pattern: RegExp;
  /** What all spellings of a match have in common, or nothing if the match is not of this kind after all. */
  readonly identify: (match: string) => string | undefined;
}

/** Tool results are often JSON, where an escape such as `\n` is no part of the word after it. */
const startAfter = (characters: string): string =>
  String.raw`(?:(?<=\\[nrt]|\\u[\da-fA-F]{4})|(?<![${characters}])(?!(?<=\\)(?:[nrt]|u[\da-fA-F]{4})))`;
/** A number that is joined to more letters or digits is part of an id, an amount or a date. */
const NUMBER_START = String.raw`${startAfter(String.raw`\w$€£`)}(?<!\w-|\d[.,:/])`;
const NUMBER_END = String.raw`(?![\w]|-\w|[.,:/]\d)`;
const GAP = String.raw`[ \u00a0\u202f.\u2010-\u2013-]`;
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d`;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

export const EMAIL: Rule = {
  kind: 'email',
  pattern: new RegExp(
    String.raw`${startAfter(`${LETTER}_`)}[${LETTER}_](?:[${LETTER}_.+%-]|'(?=\w)|\\_|\\u[\da-f]{4}){0,63}(?:@|%40)(?:[${LETTER}-]{1,63}\.){1,8}[a-z]{2,24}(?<!\.(?:png|jpe?g|svg|gif|webp))(?![a-z])`,
    'giu',
  ),
  identify: (match) => match.toLowerCase().replace('%40', '@').replaceAll('\\_', '_'),
};

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, at) => {
    const value = Number(digit) * (at % 2 === 1 ? 2 : 1);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

export const CARD: Rule = {
  kind: 'card',
  // The issuers' ranges and the check digit keep most other long numbers out.
  pattern: new RegExp(
    String.raw`${NUMBER_START}(?:(?=4|5[0-8]|2[2-7]|35|6)\d{4}(?:${GAP}?\d{4}){3}|3[04678]\d\d${GAP}?\d{6}${GAP}?\d{4,5})(?!\w|-\w|\.\d)`,
    'g',
  ),
  identify: (match) => (passesLuhn(digitsOf(match)) ? digitsOf(match) : undefined),
};

/** The last nine digits, which a number keeps with or without its country code and leading zero. */
export function phoneIdentity(match: string): string | undefined {
  const digits = digitsOf(match);
  return digits.length >= 7 && digits.length <= 15 ? digits.slice(-9) : undefined;
}

const NOT_A_DATE = String.raw`(?!\d\d?[./-]\d\d?[./-](?:19|20)\d\d(?!\d)|(?:19|20)\d\d-\d\d-\d\d(?!\d))`;
const GROUPS = String.raw`(?:(?:${GAP}?\(\d{1,4}\))?${GAP}?\d)`;
const PHONE_WORD = String.raw`(?:phone|\btel|mobile|\bcell|\bfax|whatsapp|\bcall me|\btext me)(?:[ _-]?(?:number|no))?(?: is| on| at)?[\\"':=. ]{1,8}`;
const PHONE_FORMS = [
  String.raw`(?!\+\d+\.\d\d?(?![\d.]))\+[1-9]${GROUPS}{7,14}`,
  String.raw`(?:1${GAP})?(?:\(\d{3}\)${GAP}?|[2-9]\d\d${GAP})\d{3}${GAP}\d{4}`,
  String.raw`${NOT_A_DATE}(?:0[1-9]\d{0,3}${GAP}|\(0[1-9]\d{0,3}\) ?)\d(?:${GAP}?\d){5,7}`,
  // Bare digits could be anything, so they need a word that says what they are.
  String.raw`(?=[\d(])(?<=${PHONE_WORD})${NOT_A_DATE}${GROUPS}{7,15}`,
];

export const PHONE: Rule = {
  kind: 'phone',
  pattern: new RegExp(`(?=[\\d(+])${NUMBER_START}(?:${PHONE_FORMS.join('|')})${NUMBER_END}`, 'gi'),
  identify: phoneIdentity,
};

/** A run of digits that may be a phone number met elsewhere in the chat. */
export const BARE_NUMBER = new RegExp(String.raw`${NUMBER_START}\d{7,15}${NUMBER_END}`, 'g');
