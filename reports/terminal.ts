import { LOGGED_MODEL, NO_MODEL } from '../harness/providers/model.ts';
import type { Analysis, Check } from './analysis/analysis.ts';
import type { AnyResults } from './analysis/totals.ts';
import { COLUMNS, type FigureName } from './overview/columns.ts';
import { errorGroups, findingGroups, worthShowing } from './overview/problems.ts';
import { failureOf } from './overview/status.ts';
import { cellOf, legend, type SummaryTable, summaryTables } from './overview/summary-table.ts';
import { counted } from './text/figures.ts';
import { clip, firstLines, oneLine, printable } from './text/plain.ts';
import { padEnd, widthOf, wrap } from './text/width.ts';

const WIDTH = 100;
/** With the two lines that name the report, a run that passes fits 35. Only the notes give way to it. */
const HEIGHT = 33;
const LEAST_NOTE_LINES = 2;
/** The lengths to which notes are cut: the first at which all of them fit. The last fills one line. */
const NOTE_LENGTHS = [400, 180, 95];
/** The columns that make room for names of up to `LONG_NAME`, in this order, while `LEAST_COLUMNS` remain. */
const SPARE: readonly FigureName[] = [
  'input_tokens',
  'latency_p50_ms',
  'tokens_saved_pct',
  'logged_cost_usd',
];
const LONG_NAME = 48;
const LEAST_COLUMNS = 3;
const GAP = '  ';
const NARROWEST_NAME = 8;
const NAME_LIMIT = 200;
const SHOWN = { notes: 7, details: 10, errors: 10 };
const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

type Style = keyof typeof CODES;

interface Line {
  readonly text: string;
  readonly style?: Style;
}

/** Keeps the text's own line breaks. `lead` starts the first line, and the rest hang under it. */
function paragraph(text: string, lead = '', style?: Style): Line[] {
  return printable(text)
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => wrap(line, WIDTH - lead.length))
    .map((line, place) => ({ text: ((place ? ' '.repeat(lead.length) : lead) + line).trimEnd(), style }));
}

function bullets(texts: readonly string[]): Line[] {
  return texts.flatMap((text) => paragraph(oneLine(text), '  - '));
}

function section(title: string, style: Style, lines: readonly Line[]): Line[] {
  return lines.length ? [{ text: title, style }, ...lines] : [];
}

const widest = (texts: readonly string[]): number =>
  texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);

function table(summary: SummaryTable): Line[] {
  const { figures, lines } = summary;
  const headers = figures.map((name) => COLUMNS[name].title);
  const cells = lines.map(({ row }) => figures.map((name) => cellOf(name, row)));
  const widths = headers.map((header, column) => widest([header, ...cells.map((own) => own[column] ?? '')]));
  const aligned = (texts: readonly string[]): string =>
    texts.map((text, column) => GAP + text.padStart(widths[column] ?? 0)).join('');
  const names = lines.map(({ row }) => oneLine(clip(row.strategy, NAME_LIMIT)));
  const marks = lines.map(({ mark }) => mark?.label ?? '');
  const room = WIDTH - aligned(headers).length - GAP.length - widest(marks);
  const isCramped = widest(names.filter((name) => widthOf(name) <= LONG_NAME)) > room;
  const spare = isCramped && figures.length > LEAST_COLUMNS && SPARE.find((name) => figures.includes(name));
  if (spare) return table({ ...summary, figures: figures.filter((name) => name !== spare) });
  const nameWidth = Math.max(NARROWEST_NAME, widest(names.filter((name) => widthOf(name) <= room)));

  const line = (name: string, texts: readonly string[], mark: string, style?: Style): Line[] => {
    // Swept names differ only at the end, so a long one gets a line of its own instead of being cut.
    const fits = widthOf(name) <= nameWidth;
    const text = padEnd(fits ? name : '', nameWidth) + aligned(texts) + GAP + mark;
    return [...(fits ? [] : paragraph(name, '', style)), ...paragraph(text.trimEnd(), '', style)];
  };
  return [
    ...line('Strategy', headers, '', 'bold'),
    ...lines.flatMap(({ row, mark }, at) => {
      const style =
        mark?.tone === 'good' ? 'green' : mark?.tone === 'bad' ? 'red' : row.unranked ? 'dim' : undefined;
      return line(names[at] as string, cells[at] ?? [], marks[at] as string, style);
    }),
  ];
}

function verdict({ recommendation }: SummaryTable, hasFailed: boolean): Line[] {
  const { model, headline, reasons, strategy } = recommendation;
  const title = oneLine(
    model === NO_MODEL.name || model === LOGGED_MODEL.name ? headline : `${model}: ${headline}`,
  );
  const style = hasFailed ? undefined : strategy === undefined ? 'yellow' : 'green';
  return [...paragraph(title, '', style), ...bullets(reasons)];
}

/** As many notes as fit in `room` lines, each as whole as that allows. */
function notesIn(room: number, notes: readonly string[]): Line[] {
  const most = Math.min(room, SHOWN.notes);
  const shown = notes.length > most ? notes.slice(0, most - 1) : notes;
  const left = notes.length - shown.length;
  const more = left > 0 ? [`${counted(left, 'more note is', 'more notes are')} in the report.`] : [];
  const layouts = NOTE_LENGTHS.map((length) =>
    bullets([...shown.map((note) => clip(note, length)), ...more]),
  );
  return layouts.find(({ length }) => length <= room) ?? (layouts.at(-1) as Line[]);
}

function checkLines(checks: readonly Check[]): Line[] {
  const allPassed = checks.length > 0 && checks.every(({ passed }) => passed);
  return [
    ...(allPassed ? paragraph(`${counted(checks.length, 'check')} passed`, '', 'green') : []),
    ...worthShowing(checks).flatMap(({ kind, name, passed, details }) => [
      ...paragraph(oneLine(`${kind} ${name}`), passed ? 'passed ' : 'FAILED ', passed ? undefined : 'red'),
      ...bullets(firstLines(details, SHOWN.details, 'report.html and junit.xml')),
    ]),
  ];
}

/** The comparison for a terminal, at most 100 columns wide. */
export function renderTerminal(
  results: AnyResults,
  analysis: Analysis,
  checks: readonly Check[],
  { colour }: { readonly colour: boolean },
): string {
  const summaries = summaryTables(analysis, checks);
  const failure = failureOf(checks);
  const errors = firstLines(errorGroups(results), SHOWN.errors, 'junit.xml');
  const steps = new Set(failure ? [failure.nextStep] : summaries.map((each) => each.recommendation.nextStep));
  const notes = [
    ...summaries.flatMap(({ footnotes }) => footnotes),
    ...analysis.hints,
    ...findingGroups(results, 'faults'),
    ...results.notices,
    ...summaries.flatMap(({ recommendation }) => recommendation.notes),
  ];
  const blank = { text: '' };
  const head = [
    ...(results.note?.trim() ? paragraph(oneLine(results.note), 'Note: ', 'yellow') : []),
    ...(failure ? [...paragraph(oneLine(failure.headline), '', 'red'), blank] : []),
    ...summaries.flatMap((summary, at) => [
      ...(at > 0 ? [blank] : []),
      ...verdict(summary, failure !== undefined),
      blank,
      ...table(summary),
    ]),
    ...paragraph(legend(results, analysis), '', 'dim'),
  ];
  const checked = checkLines(checks);
  const errorLines = section(
    'Errors',
    'red',
    errors.flatMap((error) => paragraph(error, '  - ')),
  );
  const next = [...steps].flatMap((step) => paragraph(oneLine(step), 'Next: ', 'bold'));
  const room =
    HEIGHT * Math.max(1, summaries.length) - head.length - next.length - 1 - Math.min(checked.length, 1);
  const lines = [
    ...head,
    ...notesIn(Math.max(LEAST_NOTE_LINES, room), [...new Set(notes)]),
    blank,
    ...checked,
    ...errorLines,
    ...next,
  ];
  const paint = ({ text, style }: Line): string =>
    colour && style ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;
  return `${lines.map(paint).join('\n')}\n`;
}
