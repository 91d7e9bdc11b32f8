import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../harness/files/replace-file.ts';
import { resultsJson } from '../harness/results/results-file.ts';
import type { Analysis, Check } from './analysis/analysis.ts';
import type { AnyResults, PartName } from './analysis/totals.ts';
import { CALLS_HEADER, categoriesCsv, findingsCsv, PROBES_HEADER, summaryCsv } from './files/csv-tables.ts';
import { junitXml } from './files/junit.ts';
import { renderHtml } from './html/render-html.ts';
import { reportMarkdown } from './markdown/report.ts';
import { summaryMarkdown } from './markdown/summary.ts';
import { partsOf } from './parts.ts';
import type { ResultsDraft } from './results-draft.ts';

export const RESULTS_FILE = 'results.json';

/** The system refused a write, as on a full disk. */
export class WriteError extends Error {
  /** The report that failed. Those before it are written. */
  readonly file: string;

  constructor(file: string, cause: Error) {
    super(cause.message, { cause });
    this.file = file;
  }
}

/** Writes every report into `dir`, and leaves its other files alone. */
export function writeReports(
  results: AnyResults,
  analysis: Analysis,
  checks: readonly Check[],
  dir: string,
  draft?: ResultsDraft,
): void {
  const table = (header: string, name: PartName): Iterable<string | Uint8Array> =>
    Iterator.concat([header], results.conversations.values().flatMap(partsOf(name)));
  const files: Record<string, () => Iterable<string | Uint8Array>> = {
    // The log comes first, since all the rest can be rebuilt from it.
    [RESULTS_FILE]: () => resultsJson(results, partsOf('results')),
    'summary.csv': () => summaryCsv(analysis),
    'probes.csv': () => table(PROBES_HEADER, 'probes'),
    'calls.csv': () => table(CALLS_HEADER, 'calls'),
    'findings.csv': () => findingsCsv(results),
    'categories.csv': () => categoriesCsv(analysis),
    'report.md': () => reportMarkdown(results, analysis, checks),
    'summary.md': () => summaryMarkdown(results, analysis, checks),
    'junit.xml': () => junitXml(results, checks, partsOf('junit')),
    'report.html': () => [renderHtml(results, analysis, checks)],
  };
  const names = Object.keys(files);
  for (const [name, chunks] of Object.entries(files)) {
    try {
      mkdirSync(dir, { recursive: true });
      if (name !== RESULTS_FILE || !draft?.finish()) replaceFile(join(dir, name), chunks());
    } catch (error) {
      // Beside the new log, an earlier run's reports would pass for this one's.
      for (const stale of name === RESULTS_FILE ? [] : names.slice(names.indexOf(name)))
        removeFile(join(dir, stale));
      throw error instanceof Error && 'syscall' in error ? new WriteError(name, error) : error;
    }
  }
}

function removeFile(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) rmSync(file);
}
