const NOT = "(?:\\bnot|n't|\\bnever|\\bcannot|\\bunable to)";
const FEW_WORDS = "(?:[\\p{L}']+ ){0,2}";
const KNOWLEDGE =
  'information|info|mention|record|details?|idea|indication|data|knowledge|memory|recollection|reference|access|context|way (?:of knowing|to know|to tell)';
/** "Tom had no idea" tells of Tom. */
const NOT_OF_OTHERS = '(?!(?<=\\b(?!(?:i|we) )[a-z]+ ha[sd] )no (?:idea|memory|recollection|knowledge))';
const CHAT = 'conversation|chat|messages?|history|context|transcript|notes|summary|records?|text|discussion';
const NOT_ASCII = '[^ -~]';

interface Phrase {
  /** Every match holds this. Most answers do not, and are spared the time that compiling `pattern` takes. */
  readonly cue: string;
  readonly pattern: string;
}

/**
 * Folded ways of saying "I do not know" in English, German, French, Spanish, Portuguese, Japanese and Chinese.
 * The subject matters: "you did not tell me" declines, and "she did not tell her parents" is an answer.
 */
const ABSTENTION: readonly Phrase[] = [
  {
    cue: NOT,
    pattern: `(?:\\b(?:i|we)\\b[\\p{L}' ]{0,20}?|^(?:do|can|ca)? ?)${NOT} ${FEW_WORDS}(?:know|sure|certain|aware|recall|remember|see(?:ing)?|find(?:ing)?|tell|told|say|determine|answer|confirm|discuss(?:ed)?|talk(?:ed)?|have (?:that|this|it|your))\\b`,
  },
  {
    cue: NOT,
    pattern: `\\byou\\b[\\p{L}' ]{0,12}?${NOT} ${FEW_WORDS}(?:tell|told|share[sd]?|provided?|g[ia]ven?|brought)\\b(?! him| them)`,
  },
  {
    cue: NOT,
    pattern: `\\b(?:${CHAT}) [\\p{L}' ]{0,20}?${NOT} ${FEW_WORDS}(?:tell|contain|include|show|give|provide|cover|have)\\b`,
  },
  {
    cue: NOT,
    pattern: `${NOT} ${FEW_WORDS}(?:mention(?:ed)?|specif(?:y|ied)|state[sd]?|indicated?|c[oa]me up|brought up|be determined|something (?:you|we)|in (?:the|our|this) (?:${CHAT})|(?:say|said)(?= wh| how| if|[.,;]|$))\\b(?! (?:it |that |this )?to (?:his|her|their|him|them)\\b)`,
  },
  {
    cue: NOT,
    pattern: `(?:(?:\\b(?:is|was|are|were)|'s) ?|^)${NOT} (?:known|clear|provided|given|discussed|shared|said)\\b|${NOT} been (?:provided|given|discussed|shared|said)\\b`,
  },
  {
    cue: `${NOT} available|missing|absent`,
    pattern: `(?:${KNOWLEDGE}) (?:is|was) ?${NOT} available|\\b(?:missing|absent) from (?:the|our|this) (?:${CHAT})\\b`,
  },
  {
    cue: `${NOT}|\\bno |lack|insufficient`,
    pattern: `${NOT_OF_OTHERS}(?:\\bno|${NOT} (?:have|see|contain|include|enough)|\\black|\\binsufficient) (?:[\\p{L}']+ ){0,3}(?:${KNOWLEDGE})\\b`,
  },
  {
    cue: '\\b(?:nothing|none|no) ',
    pattern: `\\b(?:nothing|none) (?:[\\p{L}']+ ){0,4}(?:${CHAT}|said|mentioned)\\b|\\bno ${FEW_WORDS}(?:was|were|is|has been) (?:mentioned|given|specified|provided)`,
  },
  {
    cue: `${NOT} (?:think|believe)`,
    pattern: `${NOT} (?:think|believe) (?:you|we)\\b[\\p{L}' ]{0,12}?(?:told|said|shared|given|provided|mentioned|discussed)\\b`,
  },
  { cue: '\\bno ', pattern: `\\bno (?:[\\p{L}']+ ){1,4}in (?:the|our|this) (?:${CHAT})\\b` },
  {
    cue: '\\bun|dunno|impossible|nothing|n/a',
    pattern:
      '\\b(?:(?<!\\b(?:the|an) )unknown|unanswerable|unspecified|unclear|unsure|dunno|impossible to (?:tell|say|know|determine)|nothing (?:about|on))\\b|^n/a\\b',
  },
  {
    cue: '\\b(?:nicht|keine)\\b',
    pattern:
      'weiss (?:\\S+ ){0,2}nicht|nicht (?:erwähnt|genannt|gesagt|bekannt)|keine (?:information|angabe)',
  },
  {
    cue: '\\b(?:pas|aucune)\\b',
    pattern: "ne (?:le )?sais pas|pas (?:\\S+ )?(?:mentionné|précisé|indiqué)|(?:aucune |pas d')information",
  },
  { cue: '\\bno ', pattern: 'no (?:lo )?sé|no (?:\\S+ ){0,3}(?:mencion|dicho|información)' },
  { cue: NOT_ASCII, pattern: 'não sei|não (?:\\S+ ){0,3}(?:mencion|informaç)' },
  {
    cue: NOT_ASCII,
    pattern:
      '[わ分]かりません|[わ分]からない|知りません|不明|情報[がは]ありません|(?:伺|聞い)っ?て(?:い|おり)ません',
  },
  { cue: NOT_ASCII, pattern: '不知道|不清楚|没有提[到及]|未提[到及]|无法确定' },
];

/** Small patterns compile several times as fast as one large one, and plain ASCII needs only a to z. */
const IN_ASCII = ABSTENTION.map(({ cue, pattern }) => [
  new RegExp(cue),
  new RegExp(pattern.replaceAll('\\p{L}', 'a-zA-Z')),
]);
const OTHER_SCRIPT = new RegExp(NOT_ASCII);
let inAnyScript: RegExp[] | undefined;

/** Whether a folded text says that the model does not know. */
export function abstains(folded: string): boolean {
  const matches = (pattern: RegExp): boolean => pattern.test(folded);
  if (!matches(OTHER_SCRIPT)) return IN_ASCII.some((cueAndPattern) => cueAndPattern.every(matches));
  inAnyScript ??= ABSTENTION.map(({ pattern }) => new RegExp(pattern, 'u'));
  return inAnyScript.some(matches);
}
