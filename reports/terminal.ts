import type { Results } from '../harness/results/results.ts';
import type { Analysis, Check } from './analysis/analysis.ts';
import { NO_MODEL } from './analysis/hints.ts';
import { errorGroups, findingGroups, worthShowing } from './overview/problems.ts';
import { legend, type SummaryTable, summaryTables } from './overview/summary-table.ts';
import { padEnd, widthOf, wrap } from './text/columns.ts';
import { counted } from './text/figures.ts';
import { clip, firstLines, oneLine, printable } from './text/plain.ts';

const WIDTH = 100;
const GAP = '  ';
const NARROWEST_NAME = 8;
const NAME_LIMIT = 200;
const SHOWN = { notices: 8, details: 30, errors: 10 };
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

function table({ headers, lines, recommendation }: SummaryTable): Line[] {
  const widest = (texts: readonly string[]): number =>
    texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
  const widths = headers.map((header, column) =>
    widest([header, ...lines.map(({ cells }) => cells[column] ?? '')]),
  );
  const figures = (cells: readonly string[]): string =>
    cells.map((cell, column) => GAP + cell.padStart(widths[column] ?? 0)).join('');
  const names = lines.map(({ row }) => oneLine(clip(row.strategy, NAME_LIMIT)));
  const room = WIDTH - figures(headers).length - GAP.length - widest(lines.map(({ note }) => note));
  const nameWidth = Math.max(NARROWEST_NAME, widest(names.filter((name) => widthOf(name) <= room)));

  const line = (name: string, cells: readonly string[], note: string, style?: Style): Line[] => {
    // Swept names differ only at the end, so a long one gets a line of its own instead of being cut.
    const fits = widthOf(name) <= nameWidth;
    const text = padEnd(fits ? name : '', nameWidth) + figures(cells) + GAP + note;
    return [...(fits ? [] : paragraph(name, '', style)), ...paragraph(text.trimEnd(), '', style)];
  };
  return [
    ...line('Strategy', headers, '', 'bold'),
    ...lines.flatMap(({ row, cells, note }, place) => {
      const style = row.strategy === recommendation.strategy ? 'green' : row.unranked ? 'dim' : undefined;
      return line(names[place] as string, cells, note, style);
    }),
  ];
}

function modelBlocks(summary: SummaryTable, isNamed: boolean): Line[][] {
  const { model, headline, reasons, strategy } = summary.recommendation;
  const title = oneLine(isNamed ? `${model}: ${headline}` : headline);
  return [
    [...paragraph(title, '', strategy === undefined ? 'yellow' : 'green'), ...bullets(reasons)],
    [...table(summary), ...bullets(summary.footnotes)],
  ];
}

function checkLines(checks: readonly Check[]): Line[] {
  if (checks.length === 0) return [];
  const failed = checks.filter(({ passed }) => !passed);
  const total = counted(checks.length, 'check');
  return [
    failed.length
      ? { text: `${failed.length} of ${total} failed`, style: 'red' }
      : { text: `${total} passed`, style: 'green' },
    ...worthShowing(checks).flatMap(({ kind, name, passed, details }) => [
      ...paragraph(
        oneLine(`${kind} ${name}`),
        passed ? '  passed ' : '  FAILED ',
        passed ? undefined : 'red',
      ),
      ...firstLines(details, SHOWN.details, 'junit.xml').flatMap((detail) =>
        paragraph(oneLine(detail), '    - '),
      ),
    ]),
  ];
}

/** The comparison for a terminal, at most 100 columns wide. */
export function renderTerminal(
  results: Results,
  analysis: Analysis,
  checks: readonly Check[],
  { colour }: { readonly colour: boolean },
): string {
  const errors = firstLines(errorGroups(results), SHOWN.errors, 'junit.xml');
  const notes = [...firstLines(results.notices, SHOWN.notices, 'report.md'), ...analysis.hints];
  const blocks = [
    ...summaryTables(results, analysis).flatMap((summary) =>
      modelBlocks(summary, summary.recommendation.model !== NO_MODEL),
    ),
    paragraph(legend(results, analysis), '', 'dim'),
    section('Findings (all in findings.csv)', 'bold', bullets(findingGroups(results))),
    section('Notes', 'bold', bullets(notes)),
    checkLines(checks),
    section(
      'Errors',
      'red',
      errors.flatMap((error) => paragraph(error, '  - ')),
    ),
  ];
  const paint = ({ text, style }: Line): string =>
    colour && style ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;
  return `${blocks
    .filter((block) => block.length)
    .map((block) => block.map(paint).join('\n'))
    .join('\n\n')}\n`;
}
