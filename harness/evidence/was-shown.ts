import { foldedText, type LedgerEntry } from '../conversation/ledger.ts';

/** How many characters on each side of a fact, or at the start of a message, identify it. */
const CONTEXT = 12;
const OPENING = 48;

/** Letters and digits alone, so that quoting, escaping and line breaks make no difference. */
const bare = (folded: string): string => folded.replace(/\\[nrt]|&\w{2,4};|[^\p{L}\p{N}]/gu, '');

let lastPrompt = { shown: '', bare: '' };

/** What a message is known by in another text: the words around `fact` if there is one, or else its opening. */
export function passageOf(entry: LedgerEntry, fact?: string): string {
  const text = foldedText(entry);
  const at = fact === undefined ? -1 : text.indexOf(fact);
  return at === -1
    ? text.slice(0, OPENING)
    : text.slice(Math.max(0, at - CONTEXT), at + (fact?.length ?? 0) + CONTEXT);
}

/** Whether a summariser's prompt held this message. A strategy formats its own prompt, so only the text can tell. */
export function wasShown(entry: LedgerEntry, shown: string, fact?: string): boolean {
  const passage = passageOf(entry, fact);
  if (shown.includes(passage)) return true;
  if (lastPrompt.shown !== shown) lastPrompt = { shown, bare: bare(shown) };
  const wanted = bare(passage);
  return wanted !== '' && lastPrompt.bare.includes(wanted);
}
