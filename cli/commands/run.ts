import { DEFAULT_MAX_COST_USD } from '../../harness/recording/budget.ts';
import type { AnyConversation } from '../../reports/analysis/totals.ts';
import { counted, dollars } from '../../reports/text/figures.ts';
import { EXIT } from '../run/conclude.ts';
import type { RunOptions } from '../run/options.ts';
import { type Run, runForReports } from '../run/run.ts';
import type { Spending } from '../run/spending-guard.ts';
import { FILTER_FLAGS, type Filters, type Shard } from '../suite/select.ts';
import { abortOnInterrupt } from '../terminal/interrupts.ts';
import { print, printConclusion, tell } from '../terminal/output.ts';
import { showProgress } from '../terminal/progress.ts';
import { commandLine, suiteArgument } from '../terminal/shell.ts';
import { describeCalls, describeRecording } from '../terminal/spending.ts';

export const DEFAULT_OUT = 'results';

/** Replies are guessed at in a forecast, so a suggested cap leaves room. */
const CAP_HEADROOM = 1.25;

interface RunFlags extends Pick<RunOptions, 'ask' | 'maxProbes'> {
  readonly record?: boolean;
  readonly refresh?: boolean;
  readonly dryRun?: boolean;
  readonly out: string;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  readonly concurrency?: number;
  readonly workers?: number;
  readonly maxCost?: number;
  readonly shard?: Shard;
  readonly scenario?: string[];
  readonly tag?: string[];
  readonly strategy?: string[];
  readonly model?: string[];
}

/** The same selection, recorded. A cap that the user chose is never raised. */
function repairCommand(suite: string, options: RunOptions, { costUsd = 0 }: Spending): string {
  const words = ['run', ...suiteArgument(suite), '--record'];
  for (const [key, flag] of Object.entries(FILTER_FLAGS)) {
    for (const value of options[key as keyof Filters] ?? []) words.push(flag, value);
  }
  const { shard, out = DEFAULT_OUT } = options;
  if (options.ask) words.push('--ask', options.ask);
  if (options.maxProbes) words.push('--max-probes', String(options.maxProbes));
  if (shard) words.push('--shard', `${shard.index}/${shard.count}`);
  if (out !== DEFAULT_OUT) words.push('--out', out);
  const needed = Math.ceil(costUsd * CAP_HEADROOM);
  const cap = options.maxCostUsd ?? (needed > DEFAULT_MAX_COST_USD ? needed : undefined);
  if (cap !== undefined) words.push('--max-cost', String(cap));
  return commandLine(words);
}

function printNextSteps(suite: string, options: RunOptions, outcome: Run<AnyConversation>): void {
  const { liveCalls, spentUsd, missing, baselineWritten } = outcome;
  if (liveCalls > 0)
    print(`Made ${counted(liveCalls, 'live call')}${spentUsd > 0 ? ` for ${dollars(spentUsd)}` : ''}.`);
  if (options.refresh && outcome.exitCode === EXIT.errors) {
    print('The old recordings are unchanged. The same command goes on from the calls that have finished.');
  }
  if (baselineWritten !== undefined) print(`Baseline written: ${baselineWritten}`);
  if (missing) {
    print(`\nTo record what is missing (${describeCalls(missing)}):`);
    print(`  ${repairCommand(suite, options, missing)}`);
  }
}

export async function runCommand(suite: string, flags: RunFlags): Promise<number> {
  const { maxCost, scenario, tag, strategy, model, ...sameName } = flags;
  const progress = showProgress(process.stderr);
  const options: RunOptions = {
    ...sameName,
    suite,
    maxCostUsd: maxCost,
    scenarios: scenario,
    tags: tag,
    strategies: strategy,
    models: model,
    signal: abortOnInterrupt(),
    onForecast: (spending) => tell(describeRecording(spending)),
    onProgress: progress.update,
  };
  const outcome = await runForReports(options).finally(progress.close);
  printConclusion(outcome, flags.out);
  printNextSteps(suite, options, outcome);
  return outcome.exitCode;
}
