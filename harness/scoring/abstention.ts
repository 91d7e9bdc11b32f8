const NEGATION = "(?:not|n't|never|cannot|unable to)";
const KNOWING =
  'know|sure|certain|aware|recall|remember|mention(?:ed)?|specif(?:y|ied)|state[sd]?|sa(?:y|id)|tell|told|share[sd]?|provided?|given?|discuss(?:ed)?|determine|find|answer|come up';
const KNOWLEDGE =
  'information|info|mention|record|details?|idea|indication|data|knowledge|memory|recollection|way (?:of knowing|to know|to tell)';

/** Folded ways of saying "I do not know" in English, German, French, Spanish, Portuguese, Japanese and Chinese. */
const ABSTENTION = new RegExp(
  [
    `${NEGATION} (?:[\\p{L}']+ ){0,2}(?:${KNOWING})\\b`,
    `(?:\\bno|${NEGATION} (?:have|see|contain|include)|\\black) (?:[\\p{L}']+ ){0,3}(?:${KNOWLEDGE}|access)\\b`,
    `${NEGATION} have (?:that|this|it|your)\\b`,
    '\\b(?:unknown|unanswerable|unspecified)\\b',
    'weiss (?:\\S+ ){0,2}nicht|nicht (?:erwähnt|genannt|gesagt|bekannt)|keine (?:information|angabe)',
    "ne (?:le )?sais pas|pas (?:\\S+ )?(?:mentionné|précisé|indiqué)|(?:aucune |pas d')information",
    'no (?:lo )?sé|no (?:\\S+ ){0,3}(?:mencion|dicho|información)',
    'não sei|não (?:\\S+ ){0,3}(?:mencion|informaç)',
    '[わ分]かりません|[わ分]からない|知りません|不明|情報[がは]ありません|(?:伺|聞い)っ?て(?:い|おり)ません',
    '不知道|不清楚|没有提[到及]|未提[到及]|无法确定',
  ].join('|'),
  'u',
);

/** Whether a folded answer says that the model does not know. */
export const abstains = (folded: string): boolean => ABSTENTION.test(folded);
