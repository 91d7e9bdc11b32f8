/** Control characters but for tab and line feed, marks that reorder text, and what XML or UTF-8 cannot hold. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Most texts have none of this, and one test is much quicker than the replacements. */
const UNTIDY = /[^ -~]| {2}/;

export function printable(text: string): string {
  if (!UNTIDY.test(text)) return text;
  return text.replace(/\r\n?/g, '\n').replace(UNPRINTABLE, '');
}

export function oneLine(text: string): string {
  if (!UNTIDY.test(text)) return text.trim();
  return printable(text)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}

/** The first `limit` characters, with a mark if there were more. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/\p{Cs}$/u, '')}…`;
}

export function quoted(text: string, limit = 120): string {
  return `"${oneLine(clip(text, limit))}"`;
}

/** `a, b and c`, with a count in place of a long tail. */
export function listed(names: readonly string[], limit = 4): string {
  const shown =
    names.length > limit ? [...names.slice(0, limit - 1), `${names.length - limit + 1} more`] : names;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** The first `limit` lines, then one that says how many more there are and where to find them. */
export function firstLines(lines: readonly string[], limit: number, rest: string): readonly string[] {
  if (lines.length <= limit) return lines;
  return [...lines.slice(0, limit), `… and ${lines.length - limit} more in ${rest}`];
}
