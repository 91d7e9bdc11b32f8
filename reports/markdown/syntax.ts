import { whole } from '../text/figures.ts';
import { clip, oneLine, printable } from '../text/plain.ts';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/** An underscore inside a word starts no emphasis, so it can stay readable. */
const MARKUP = /[\\`*[\]|~$]|(?<![a-z0-9])_|_(?![a-z0-9])/gi;

/** Most lines hold none of these, and one test is much quicker than five replacements. */
const SUSPECT = /[\\`*[\]|~$_&<>@]|^[\d#=+-]/;

function escaped(line: string): string {
  if (!SUSPECT.test(line)) return line;
  return (
    line
      .replace(MARKUP, '\\$&')
      .replace(/[&<>]/g, (character) => ENTITIES[character] as string)
      // Headings, lists and rules.
      .replace(/^[#=+-]/, '\\$&')
      .replace(/^(\d+)([.)])(?=\s|$)/, '$1\\$2')
      // In a pull request, a mention would notify whoever has that name.
      .replace(/(?<!\w)@(?=\w)/g, '@\u2060')
  );
}

/** Any text as one line of plain text. */
export function inline(text: string): string {
  return escaped(oneLine(text));
}

/** Any text as a block quote that keeps its lines, cut at `limit` characters. */
export function quote(text: string, limit: number): string {
  const lines = printable(clip(text, limit)).trim().split('\n');
  const cut =
    text.length > limit
      ? `\n\n*Cut: ${whole(text.length - limit)} more characters are in results.json.*`
      : '';
  return lines.map((line) => `> ${escaped(line.trim())}`).join('  \n') + cut;
}

export function list(texts: readonly string[]): string {
  return texts.map((text) => `- ${inline(text)}`).join('\n');
}

/** The first column is a name; the rest are figures, aligned to the right. */
export function table(headers: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  // A cell cannot start a list, and a negative figure should read as one in the source too.
  const cell = (text: string): string => inline(text).replace(/^\\-/, '-');
  const rule = headers.map((_, column) => (column ? '--:' : '---'));
  return [line(headers.map(cell)), line(rule), ...rows.map((cells) => line(cells.map(cell)))].join('\n');
}

/** The blocks that are there, each followed by a blank line. */
export function blocks(...parts: readonly (string | false | undefined)[]): string {
  return parts.map((part) => (part ? `${part}\n\n` : '')).join('');
}
