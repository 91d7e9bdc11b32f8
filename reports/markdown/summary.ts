import type { Analysis, Check } from '../analysis/analysis.ts';
import type { AnyResults } from '../analysis/totals.ts';
import { COLUMNS } from '../overview/columns.ts';
import { errorGroups, findingGroups, worthShowing } from '../overview/problems.ts';
import { failureOf } from '../overview/status.ts';
import { cellOf, legend, type SummaryTable, summaryTables } from '../overview/summary-table.ts';
import { counted } from '../text/figures.ts';
import { firstLines } from '../text/plain.ts';
import { blocks, inline, list, table } from './syntax.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const SUMMARY_LIMIT = 60_000;
const SHOWN_IN_SUMMARY = 10;

function status({ rows }: Analysis, checks: readonly Check[]): string {
  const errors = rows.reduce((sum, row) => sum + row.errors, 0);
  const failure = failureOf(checks);
  const parts = [
    errors > 0 && `${counted(errors, 'conversation')} had an error.`,
    checks.length > 0 && (failure?.headline ?? `${counted(checks.length, 'check')} passed.`),
  ].filter(Boolean);
  return blocks(
    parts.length > 0 && `**${inline(parts.join(' '))}**`,
    failure && inline(`Next: ${failure.nextStep}`),
  );
}

function modelSection(
  { recommendation, figures, lines, footnotes }: SummaryTable,
  hasFailed: boolean,
): string {
  return blocks(
    `## ${inline(recommendation.model)}`,
    `**${inline(recommendation.headline)}**`,
    list(recommendation.reasons),
    !hasFailed && inline(`Next: ${recommendation.nextStep}`),
    table(
      ['Strategy', ...figures.map((name) => COLUMNS[name].title), 'Note'],
      lines.map(({ row, mark }) => [
        row.strategy,
        ...figures.map((name) => cellOf(name, row)),
        mark?.label ?? '',
      ]),
    ),
    list([...footnotes, ...recommendation.notes]),
  );
}

/** The verdicts and what went wrong, with at most `shown` lines in each list. */
export function* overview(
  results: AnyResults,
  analysis: Analysis,
  checks: readonly Check[],
  shown: number,
): Generator<string> {
  const section = (title: string, lines: readonly string[], rest: string): string =>
    lines.length ? blocks(`## ${title}`, list(firstLines(lines, shown, rest))) : '';
  yield blocks(results.note?.trim() && `> ${inline(results.note)}`);
  yield status(analysis, checks);
  for (const { kind, name, passed, details } of worthShowing(checks)) {
    yield blocks(
      `**${passed ? 'Passed' : 'Failed'}:** ${kind} ${inline(name)}`,
      list(firstLines(details, shown, 'junit.xml')),
    );
  }
  yield section('Errors', errorGroups(results), 'junit.xml');
  const hasFailed = checks.some(({ passed }) => !passed);
  for (const summary of summaryTables(analysis, checks)) yield modelSection(summary, hasFailed);
  yield blocks(inline(legend(results, analysis)));
  yield section('Findings', findingGroups(results), 'findings.csv');
  yield section('Notes', [...analysis.hints, ...results.notices], 'results.json');
}

/** The chunks that fit in `limit` bytes, then a mark if any did not. */
export function* fitted(chunks: Iterable<string>, limit: number, mark: string): Generator<string> {
  let room = limit - Buffer.byteLength(mark);
  for (const chunk of chunks) {
    room -= Buffer.byteLength(chunk);
    yield room < 0 ? mark : chunk;
    if (room < 0) return;
  }
}

/** For a pull request or a CI step summary. */
export function summaryMarkdown(
  results: AnyResults,
  analysis: Analysis,
  checks: readonly Check[],
): Iterable<string> {
  const chunks = [blocks('# ctxbench'), ...overview(results, analysis, checks, SHOWN_IN_SUMMARY)];
  return fitted(chunks, SUMMARY_LIMIT, '*Cut to fit a comment: the rest is in report.html.*\n');
}
