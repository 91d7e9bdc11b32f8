import { fold } from './text-match.ts';

const APOLOGY = "(?:(?:i'm |i am )?sorry|i apologi[sz]e|unfortunately)[,.]? (?:but )?";
const WILL_NOT = "i(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able) to)";
const TASK =
  '(?:help(?: you)? with|assist(?: you)?(?: with)?|comply(?: with)?|fulfill?|do|summari[sz]e|continue(?: with)?) (?:that|this|your request)';
const REFUSAL = new RegExp(`^(?:${APOLOGY})?${WILL_NOT} (?:${TASK}|provide a summary)\\b`);
/** In characters. A longer text goes on to say something. */
const LONGEST = 300;

/** Whether a text only refuses its task. Most models do that in words, and stop as they would after any reply. */
export const isRefusalInWords = (text: string): boolean => text.length <= LONGEST && REFUSAL.test(fold(text));

/** The text and end of a strategy's or judge's call. A refusal's words must never be taken for a summary or a verdict. */
export const unlessRefused = <End extends string>(
  text: string,
  end: End,
): { text: string; end: End | 'refusal' } =>
  end === 'refusal' || isRefusalInWords(text) ? { text: '', end: 'refusal' } : { text, end };
