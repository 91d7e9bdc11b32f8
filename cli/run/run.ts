import { join } from 'node:path';
import { Spool } from '../../harness/files/spool.ts';
import { DEFAULT_MAX_COST_USD, type SharedCap } from '../../harness/recording/budget.ts';
import type { Conversation, Mode, Results } from '../../harness/results/results.ts';
import type { Played, PlayOptions } from '../../harness/run/plan.ts';
import { forecast } from '../../harness/run/play.ts';
import type { AnyConversation } from '../../reports/analysis/totals.ts';
import { readBaseline } from '../../reports/baseline/baseline.ts';
import { ResultsDraft } from '../../reports/results-draft.ts';
import { createStore } from '../../reports/store.ts';
import { RESULTS_FILE } from '../../reports/write-reports.ts';
import { readEnvironment } from '../suite/environment.ts';
import { loadSuite } from '../suite/load-suite.ts';
import { describePlan, type SelectedSuite, select } from '../suite/select.ts';
import { Pool } from '../workers/pool.ts';
import { convertOn } from '../workers/share-import.ts';
import { playShared } from '../workers/share-run.ts';
import { requireReplaceable } from './baseline-file.ts';
import { type Conclusion, conclude } from './conclude.ts';
import { modeOf, type RunOptions, validateOptions, validateSampling } from './options.ts';
import { requireCallable, type Spending, spendingOf } from './spending-guard.ts';
import { secretsOfRun, withoutSecrets } from './without-secrets.ts';
import { requireWritable } from './writable.ts';

export interface Run<Each extends AnyConversation = Conversation> extends Conclusion<Each> {
  readonly liveCalls: number;
  readonly spentUsd: number;
  /** After replay misses: what recording the missing calls would take. */
  readonly missing?: Spending;
}

export function resultsOf<Each extends AnyConversation>(
  suite: SelectedSuite,
  mode: Mode,
  { conversations, look }: Pick<Played<Each>, 'conversations' | 'look'>,
): Results<Each> {
  const { plan, criteria, selection, notices, note } = suite;
  return {
    mode,
    criteria,
    selection,
    ask: plan.ask === 'all' || (mode === 'dry-run' && plan.ask !== 'summaries') ? undefined : plan.ask,
    look,
    ...describePlan(plan),
    conversations,
    notices,
    note,
  };
}

function hasMisses({ conversations }: Played<AnyConversation>): boolean {
  return conversations.some(({ outcome }) => outcome.kind === 'error' && outcome.cause === 'replay-miss');
}

/**
 * Does what `ctxbench run` does, but prints nothing and never exits.
 * It rejects with an InputError, before any call, where the command would exit with 2.
 */
export const run = (options: RunOptions = {}): Promise<Run> => runUnder(undefined, options);

/** A run whose spending also counts toward a wider cap. */
export const runUnder = (sharedCap: SharedCap | undefined, options: RunOptions): Promise<Run> =>
  runKeeping('conversations', sharedCap, options) as Promise<Run>;

/** For the command, which has no use for the conversations once the reports are written. */
export const runForReports = (options: RunOptions): Promise<Run<AnyConversation>> =>
  runKeeping('totals', undefined, options);

async function runKeeping(
  kept: 'conversations' | 'totals',
  sharedCap: SharedCap | undefined,
  options: RunOptions,
): Promise<Run<AnyConversation>> {
  validateOptions(options);
  using spool = new Spool();
  await using pool = new Pool(options.workers, options.signal);
  const { out, refresh, concurrency, signal, maxCostUsd = DEFAULT_MAX_COST_USD } = options;
  const whole = await loadSuite(options.suite, {
    needsModels: !options.dryRun,
    ask: options.ask,
    maxProbes: options.maxProbes,
    bulk: { spool, converterFor: convertOn(pool) },
  });
  // A suite that names no model and asks for no answers has nothing to replay.
  const mode = modeOf({
    ...options,
    dryRun: options.dryRun || (!options.record && whole.plan.models.length === 0),
  });
  if (mode !== 'dry-run' && whole.plan.ask === 'until-settled') validateSampling(options);
  const suite = select(whole, options, options.shard);
  const { plan } = suite;

  const toWrite = options.updateBaseline ? (options.baseline ?? join(suite.dir, 'baseline.json')) : undefined;
  const baseline = options.updateBaseline || options.shard ? undefined : options.baseline;
  if (toWrite !== undefined) requireReplaceable(toWrite);
  if (baseline !== undefined) readBaseline(baseline);
  if (out !== undefined) requireWritable(out, '--out');

  const env = options.env ?? readEnvironment(suite.dir);
  const playOptions: PlayOptions = {
    sharedCap,
    mode,
    refresh,
    concurrency,
    maxCostUsd,
    env,
    signal,
  };
  const foresee = async (): Promise<Spending> =>
    spendingOf(plan, await forecast(plan, { ...playOptions, mode: 'record' }), maxCostUsd);

  if (mode === 'record') {
    const spending = await foresee();
    if (!signal?.aborted) options.onForecast?.(spending);
    requireCallable(spending.models, env);
  }

  const secrets = secretsOfRun(whole.plan, env);
  const resultsFor = <Each extends AnyConversation>(
    played: Pick<Played<Each>, 'conversations' | 'look'>,
  ): Results<Each> => withoutSecrets(resultsOf(suite, mode, played), secrets);
  using draft =
    out === undefined
      ? undefined
      : new ResultsDraft(join(out, RESULTS_FILE), resultsFor({ conversations: [] }));
  const storing = kept === 'totals' ? { store: createStore(spool, draft), secrets } : undefined;
  const played = await playShared(plan, { ...playOptions, onProgress: options.onProgress }, pool, storing);
  const conclusion = conclude(resultsFor(played), { baseline, newBaseline: toWrite, out, draft });
  const missing = hasMisses(played) ? await foresee() : undefined;
  return {
    ...conclusion,
    liveCalls: played.liveCalls,
    spentUsd: played.spentUsd,
    // A forecast that was cut short would understate the cost.
    missing: signal?.aborted ? undefined : missing,
  };
}
