import { eastAsianWidth } from 'get-east-asian-width';

const ASCII = /^[ -~]*$/;
/** The emoji selector is left out: it makes the character before it wide. */
const NO_WIDTH = /(?!\ufe0f)\p{Mn}|\p{Me}|\p{Cf}/u;

/** The terminal columns that a text takes. Joined emoji count as their parts, as some terminals draw them. */
export function widthOf(text: string): number {
  if (ASCII.test(text)) return text.length;
  let width = 0;
  for (const character of text) {
    if (!NO_WIDTH.test(character)) width += eastAsianWidth(character.codePointAt(0) as number);
  }
  return width;
}

function pieces(word: string, width: number): string[] {
  if (widthOf(word) <= width) return [word];
  const done: string[] = [];
  let [piece, used] = ['', 0];
  for (const character of word) {
    const own = widthOf(character);
    if (used + own > width) {
      done.push(piece);
      [piece, used] = ['', 0];
    }
    piece += character;
    used += own;
  }
  return [...done, piece];
}

/** Breaks one line at spaces, and inside a word only if that is too wide by itself. */
export function wrap(line: string, width: number): string[] {
  const lines: string[] = [];
  let current: string | undefined;
  for (const word of line.split(' ').flatMap((each) => pieces(each, width))) {
    if (current === undefined) current = word;
    else if (widthOf(current) + 1 + widthOf(word) <= width) current += ` ${word}`;
    else {
      lines.push(current);
      current = word;
    }
  }
  return [...lines, current ?? ''];
}

export function padEnd(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}
