import type { YAMLException } from 'js-yaml';

const QUOTE_IT = 'Put the whole text in quotes.';

/** By the start of the parser's reason, or of one that parse-yaml.ts gives. */
const ADVICE: readonly (readonly [reason: string, message: string])[] = [
  ['no document', 'the file is empty. Add its content, or leave the file out.'],
  [
    'second document',
    'a second YAML document starts here. Remove the "---", or move what follows it to a file of its own.',
  ],
  ['alias loop', 'this alias stands inside the value that it names. Move it out.'],
  [
    'alias limit',
    'the aliases expand past the limit of 1,000,000 values or 100,000,000 characters. Use fewer, or nest them less.',
  ],
  [
    'hash in text',
    'YAML reads " #" as the start of a comment, which cuts this text short. Put the text in quotes, or a space after the "#" if it is a comment.',
  ],
  ['tab characters', 'the line is indented with a tab. YAML needs spaces.'],
  [
    'unidentified alias',
    'a value that starts with "*" is an alias, and no anchor has this name. Define it earlier with "&", or put the text in quotes.',
  ],
  ['unknown scalar tag', `a value that starts with "!" is read as a YAML tag. ${QUOTE_IT}`],
  [
    'unknown escape',
    'a backslash inside double quotes starts an escape. Write it twice, or in YAML use single quotes.',
  ],
  [
    'the stream contains non-printable',
    'the line holds a control character. Remove it, or write it as an escape inside double quotes.',
  ],
  [
    'object-based map',
    `a list or mapping stands where a key should, as happens with an unquoted {{name}}. ${QUOTE_IT}`,
  ],
  [
    'deficient indentation',
    'a quote or bracket from an earlier line is still open here. Close it, or indent this line further.',
  ],
  ['unexpected end of the', 'the file ends inside a quote or bracket. Close it.'],
  [
    'missed comma',
    'a comma or closing bracket is missing, here or on the line before. Add it; in YAML, quote any text that holds brackets or ": ".',
  ],
  ['nesting exceeded', 'lists and mappings are nested past the limit of 100 levels. Flatten them.'],
];

/** Faults that the parser notices late, or reports as bad indentation. They are looked for on its line and the two before. */
const CULPRITS: readonly (readonly [line: RegExp, message: string])[] = [
  [/^<{7} /, 'the file holds a merge conflict. Resolve it.'],
  [/^```/, 'this is a Markdown code fence. Remove it.'],
  [/^\s*\/[/*]/, 'JSON and YAML have no such comments. Remove it, or start it with "#" in YAML.'],
  [
    /^[ -]*(\w+:)?[\u00a0\u3000]/,
    'the line has a no-break or wide space, as pasted text can. Type a plain space.',
  ],
  [/^[ -]*[a-z]\w*:[^\s/]/i, 'a key needs a space after its colon. Add one.'],
];

function adviceFor(reason: string, before: string, rest: string): string {
  if (reason === 'duplicated mapping key') {
    const key = /^[^:"']*/.exec(rest)?.[0].trim();
    return `the key "${key}" appears twice. Remove one, or put "- " before it if it starts a new list item.`;
  }
  const known = ADVICE.find(([start]) => reason.startsWith(start));
  if (known) return known[1];
  if (!reason.startsWith('bad indentation'))
    return `${reason}. Check the indentation, quotes and brackets here.`;
  if (!/:\s/.test(before))
    return 'the line is out of step with its neighbours. Indent the keys of one item, and the items of one list, alike.';
  if (rest.startsWith(':')) return `an unquoted text cannot hold ": ". ${QUOTE_IT}`;
  return `YAML reads a quote, bracket or sign at the start of this value as syntax. ${QUOTE_IT}`;
}

/** A parser's error in the user's terms, with the fix. */
export function explainSyntax({ reason, mark }: YAMLException): { line: number; message: string } {
  const lines = mark?.buffer.split('\n') ?? [];
  const { line = 0, column = 0 } = mark ?? {};
  const isLayoutError =
    !ADVICE.some(([start]) => reason.startsWith(start)) || reason.startsWith('missed comma');
  for (let at = Math.max(0, line - 2); isLayoutError && at <= line; at++) {
    const culprit = CULPRITS.find(([pattern]) => pattern.test(lines[at] ?? ''));
    if (culprit) return { line: at + 1, message: culprit[1] };
  }
  const text = lines[line] ?? '';
  return { line: line + 1, message: adviceFor(reason, text.slice(0, column), text.slice(column)) };
}
