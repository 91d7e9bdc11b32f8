/** A piece of a text to swap. */
export interface Match {
  readonly kind: 'secret' | 'email' | 'phone' | 'card' | 'redacted';
  readonly start: number;
  readonly end: number;
  /** What all spellings of the value have in common. */
  readonly identity: string;
  /** Swapped wherever else they stand in the chat, even with nothing there to say what they are. */
  readonly spellings?: readonly string[];
}

/** Finds one kind of text to swap. `key` is the name that the text stands under, which may say what it is. */
export type Rule = (text: string, key?: string) => Iterable<Match>;

interface Form {
  readonly kind: Match['kind'];
  /** Has the `g` flag, as `hint` does. */
  readonly pattern: RegExp;
  /** Quick to look for, and part of every match. Only lines that hold it meet the slow `pattern`. */
  readonly hint?: RegExp;
  /** Gives the identity, or nothing if the match is not of this kind after all. */
  readonly identify: (match: string) => string | undefined;
}

function* linesWith(text: string, hint: RegExp): Generator<[line: string, offset: number]> {
  for (let end = 0; ;) {
    hint.lastIndex = end;
    const at = hint.exec(text)?.index;
    if (at === undefined) return;
    const start = text.lastIndexOf('\n', at) + 1;
    end = text.indexOf('\n', at) + 1 || text.length;
    yield [text.slice(start, end), start];
  }
}

export function ruleOf({ kind, pattern, hint, identify }: Form): Rule {
  return function* (text) {
    for (const [line, offset] of hint ? linesWith(text, hint) : [[text, 0] as const]) {
      for (const { 0: match, index } of line.matchAll(pattern)) {
        const identity = match === '' ? undefined : identify(match);
        const start = offset + index;
        if (identity !== undefined) yield { kind, start, end: start + match.length, identity };
      }
    }
  };
}

/** Lets a rule see the name that a text stands under, as if it were written before the text. */
const underKey = (rule: Rule): Rule =>
  function* (text, key) {
    const lead = key === undefined ? '' : `${key}: `;
    for (const { start, end, ...match } of rule(lead + text)) {
      if (start >= lead.length) yield { ...match, start: start - lead.length, end: end - lead.length };
    }
  };

/** Tool results are often JSON, where an escape such as `\n` is no part of the word after it. */
const startAfter = (characters: string): string =>
  String.raw`(?:(?<=\\[nrt]|\\u[\da-fA-F]{4})|(?<![${characters}])(?!(?<=\\)(?:[nrt]|u[\da-fA-F]{4})))`;
/** A number that is joined to more letters or digits is part of an id, an amount or a date. Commas part CSV fields. */
const NUMBER_START = String.raw`${startAfter(String.raw`\w$€£`)}(?<!\w-|\d[.:/])`;
const NUMBER_END = String.raw`(?:(?=x\d{1,5}\b)|(?![\w]|-\w|[.:/]\d))`;
const GAP = String.raw`[ \u00a0\u202f.\u2010-\u2013-]`;
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d`;

/** Also as a URL, JSON and HTML escape it. */
const AT = String.raw`@|%40|\\u0040|&#0?64;`;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

export const EMAIL = ruleOf({
  kind: 'email',
  hint: new RegExp(AT, 'g'),
  pattern: new RegExp(
    String.raw`${startAfter(`${LETTER}_`)}[${LETTER}_](?:[${LETTER}_.+%-]|'(?=\w)|\\_|\\u[\da-f]{4}){0,63}(?:${AT})(?:[${LETTER}-]{1,63}\.){1,8}[a-z]{2,24}(?<!\.(?:png|jpe?g|svg|gif|webp))(?![a-z])`,
    'giu',
  ),
  // git@github.com is the same login for everyone.
  identify: (match) =>
    match.startsWith('git@')
      ? undefined
      : match.toLowerCase().replace(new RegExp(AT), '@').replaceAll('\\_', '_'),
});

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, at) => {
    const value = Number(digit) * (at % 2 === 1 ? 2 : 1);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

const CARD_DIGITS = /\d{4}\D?\d{4}/g;

const validCards = ruleOf({
  kind: 'card',
  hint: CARD_DIGITS,
  // The issuers' ranges and the check digit keep most other long numbers out.
  pattern: new RegExp(
    String.raw`${NUMBER_START}(?:(?=4|5[0-8]|2[2-7]|35|6)\d{4}(?:${GAP}?\d{4}){3}|3[04678]\d\d${GAP}?\d{6}${GAP}?\d{4,5})(?!\w|-\w|\.\d)`,
    'g',
  ),
  identify: (match) => (passesLuhn(digitsOf(match)) ? digitsOf(match) : undefined),
});

/** A mistyped number still gives the card away, and some cards have other lengths. */
const namedCards = ruleOf({
  kind: 'card',
  hint: CARD_DIGITS,
  pattern: new RegExp(
    String.raw`(?=[2-6])(?<=(?:card|\bcc)(?:[ _-]?(?:number|num|no))?(?: is)?[\\"':=#._ ]{1,8})(?:\d{13,19}|\d{4}(?:${GAP}{1,2}\d{4}){3})(?!\w|-\w)`,
    'gi',
  ),
  identify: digitsOf,
});

export const CARD: Rule = (text, key) =>
  text.search(CARD_DIGITS) === -1 ? [] : [...validCards(text), ...underKey(namedCards)(text, key)];

/** The last nine digits, which a number keeps with or without its country code and leading zero. */
function phoneIdentity(match: string): string | undefined {
  const digits = digitsOf(match);
  return digits.length >= 7 && digits.length <= 15 ? digits.slice(-9) : undefined;
}

const NOT_A_DATE = String.raw`(?!\d\d?[./-]\d\d?[./-](?:19|20)\d\d(?!\d)|(?:19|20)\d\d-\d\d-\d\d(?!\d))`;
const GROUPS = String.raw`(?:(?:${GAP}?\(\d{1,4}\))?${GAP}?\d)`;
const PHONE_WORD = String.raw`(?:phone|\btel|mobile|\bcell|\bfax|whatsapp|\b(?:call|text|reach) me|\bmy number|\bcontact)(?:[ _-]?(?:number|no))?(?: is| on| at)?[\\"':=. ]{1,8}`;
const PHONE_FORMS = [
  String.raw`(?!\+\d+[.,]\d\d?(?![\d.,]))\+[1-9]${GROUPS}{7,14}`,
  String.raw`00[1-9]\d{0,2}${GAP}(?:\d{1,4}${GAP})?\d{3,4}${GAP}\d{4,7}`,
  String.raw`(?:1${GAP})?(?:\(\d{3}\)${GAP}?|[2-9]\d\d${GAP})\d{3}${GAP}\d{4}`,
  // Nine digits or more, and no part of a row of bytes.
  String.raw`${NOT_A_DATE}(?=(?:\D{0,2}\d){9})(?<!\b(?:\d[\da-f]|[a-f]\d) )(?:0[1-9]\d{0,3}${GAP}|\(0[1-9]\d{0,3}\) ?)\d(?:${GAP}?\d){5,7}(?! [\da-f]{2} [\da-f]{2}\b)`,
  // Bare digits could be anything, so they need a word that says what they are.
  String.raw`(?=[\d(])(?<=${PHONE_WORD})${NOT_A_DATE}${GROUPS}{7,15}`,
];

const phones = ruleOf({
  kind: 'phone',
  hint: /\d(?:[^\w\n]{0,2}\d){6}/g,
  pattern: new RegExp(`(?=[\\d(+])${NUMBER_START}(?:${PHONE_FORMS.join('|')})${NUMBER_END}`, 'gi'),
  identify: phoneIdentity,
});

export const PHONE = underKey(phones);

/** Runs of digits, which are phone numbers if the chat has the same number in a phone number's form. */
export const BARE_NUMBER = ruleOf({
  kind: 'phone',
  hint: /\d{7}/g,
  pattern: new RegExp(String.raw`(?=\d)${NUMBER_START}\d{7,15}${NUMBER_END}`, 'g'),
  identify: phoneIdentity,
});
