import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../harness/errors/errors.ts';
import type { Conversation, Results } from '../../harness/results/results.ts';
import { analyse } from '../../reports/analysis/analyse.ts';
import type { Analysis, Check } from '../../reports/analysis/analysis.ts';
import { blame } from '../../reports/analysis/blame.ts';
import type { AnyConversation, AnyResults } from '../../reports/analysis/totals.ts';
import { whyNoBaseline } from '../../reports/baseline/baseline-text.ts';
import { checkBaseline } from '../../reports/baseline/check-baseline.ts';
import { checkGates } from '../../reports/gates.ts';
import type { ResultsDraft } from '../../reports/results-draft.ts';
import { RESULTS_FILE, WriteError, writeReports } from '../../reports/write-reports.ts';
import { commandLine } from '../terminal/shell.ts';
import { writeBaseline } from './baseline-file.ts';

export const EXIT = { passed: 0, checkFailed: 1, badInput: 2, errors: 3 } as const;

export interface Conclusion<Each extends AnyConversation = Conversation> {
  readonly results: Results<Each>;
  readonly analysis: Analysis;
  /** Gates, then baseline comparisons. A shard has none: they wait for the merge. */
  readonly checks: readonly Check[];
  /** 0: passed. 1: a check failed. 3: a conversation had an error. */
  readonly exitCode: 0 | 1 | 3;
  /** The file that `updateBaseline` wrote. */
  readonly baselineWritten?: string;
}

export interface ConcludeOptions {
  readonly baseline?: string;
  /** Where to write these results as a baseline, if they are fit to be one. */
  readonly newBaseline?: string;
  readonly out?: string;
  /** What the run has written of `out`'s results.json. */
  readonly draft?: ResultsDraft;
}

/** The run finished, but a report or the baseline could not be written. */
export class UnwrittenError<Each extends AnyConversation = Conversation> extends Error {
  override readonly name = 'UnwrittenError';
  readonly conclusion: Conclusion<Each>;

  constructor(message: string, conclusion: Conclusion<Each>) {
    super(message);
    this.conclusion = conclusion;
  }
}

/** Only its owner can read it. */
function spareFolder(): string | undefined {
  try {
    return mkdtempSync(join(tmpdir(), 'ctxbench-'));
  } catch {
    return undefined;
  }
}

/** Writes the reports, to a temporary folder if need be. Gives what went wrong, if anything did. */
function saveReports(
  { results, analysis, checks }: Conclusion<AnyConversation>,
  out: string,
  draft: ResultsDraft | undefined,
): string | undefined {
  function failureIn(dir: string): WriteError | undefined {
    try {
      return void writeReports(results, analysis, checks, dir, dir === out ? draft : undefined);
    } catch (error) {
      if (error instanceof WriteError) return error;
      throw error;
    }
  }
  const failure = failureIn(out);
  if (!failure) return undefined;
  const problem = `Cannot write ${join(out, failure.file)} (${failure.message}).`;
  const rebuild = (dir: string, ...flags: string[]): string =>
    `${problem} The results are saved in ${dir}. Once that is put right, run: ${commandLine(['report', dir, ...flags])}`;
  if (failure.file !== RESULTS_FILE) return rebuild(out);
  const spare = spareFolder();
  return spare === undefined || failureIn(spare)?.file === RESULTS_FILE
    ? `${problem} Nor can ${tmpdir()} be written. Make room and run again; recorded calls are not paid for twice.`
    : rebuild(spare, '--out', out);
}

function saveBaseline(results: AnyResults, file: string): string | undefined {
  try {
    return void writeBaseline(results, file);
  } catch (error) {
    return `Cannot write the baseline ${file} (${messageOf(error)}). It is as it was.`;
  }
}

function exitCodeOf(results: AnyResults, checks: readonly Check[]): Conclusion['exitCode'] {
  if (results.conversations.some(({ outcome }) => outcome.kind === 'error')) return EXIT.errors;
  return checks.every(({ passed }) => passed) ? EXIT.passed : EXIT.checkFailed;
}

/** Judges a results log and writes its reports. */
export function conclude<Each extends AnyConversation>(
  played: Results<Each>,
  { baseline, newBaseline, out, draft }: ConcludeOptions,
): Conclusion<Each> {
  const results = blame(played);
  const analysis = analyse(results);
  const checks: Check[] = results.selection.shard
    ? []
    : [...checkGates(results, analysis), ...(baseline === undefined ? [] : checkBaseline(results, baseline))];
  const unfit = newBaseline === undefined ? undefined : whyNoBaseline(results);
  if (unfit) {
    const details = [`The baseline was not written, since ${unfit}.`];
    checks.push({ kind: 'baseline', name: 'update', passed: false, details });
  }
  const baselineWritten = unfit ? undefined : newBaseline;
  const conclusion = { results, analysis, checks, exitCode: exitCodeOf(results, checks) };
  const problems = [
    out !== undefined && saveReports(conclusion, out, draft),
    baselineWritten !== undefined && saveBaseline(results, baselineWritten),
  ].filter(Boolean);
  if (problems.length > 0) throw new UnwrittenError(problems.join('\n'), conclusion);
  return { ...conclusion, baselineWritten };
}
