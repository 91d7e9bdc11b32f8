// Shares the scenarios of a dry run or a replay between the main thread and workers.
import type { Conversation } from '../../harness/results/results.ts';
import { checkPlan } from '../../harness/run/check-plan.ts';
import type { Plan, Played, PlayOptions } from '../../harness/run/plan.ts';
import { offlinePlayer, play } from '../../harness/run/play.ts';
import { type AnyScenario, portableScenario, wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import type { AnyConversation } from '../../reports/analysis/totals.ts';
import type { WrittenScenario } from '../../reports/parts.ts';
import type { Store } from '../../reports/store.ts';
import { writeClean } from '../run/without-secrets.ts';
import { type Batch, batchesOf } from './batches.ts';
import { type Pool, takingAhead, type Worker } from './pool.ts';
import { share } from './share.ts';
import { byScenario, unpack } from './transfer.ts';

/** A worker takes a while to start and to warm up. So the run is timed this long first, and must look like lasting. */
const [TRIAL_MS, WORTH_SHARING_MS] = [200, 1500];
/** A run that plays fewer messages, from a small import, keeps its conversations as they are. */
const WORTH_STORING = 30_000;

/** What a thread makes of one scenario. The main thread still has whole what it has written. */
type Made =
  | { readonly kind: 'whole'; readonly whole: readonly Conversation[] }
  | { readonly kind: 'written'; readonly written: WrittenScenario; readonly whole?: readonly Conversation[] };

/** Where a run may put its conversations, and what they must not show. */
export interface Storing {
  readonly store: Store;
  readonly secrets: readonly string[];
}

/** Gives what `play` gives. Without `storing`, every conversation is whole. */
export async function playShared(
  plan: Plan,
  options: PlayOptions,
  pool: Pool,
  storing?: Storing,
): Promise<Played<AnyConversation>> {
  const hasRounds = options.mode === 'replay' && plan.ask === 'until-settled';
  const hasAgents = plan.strategies.some(({ kind }) => kind === 'agent');
  if (options.mode === 'record' || hasRounds || hasAgents) return play(plan, options);
  checkPlan(plan, options.mode === 'dry-run');

  const { batches, areEven } = batchesOf(plan, Math.min(pool.threads, plan.scenarios.length));
  const sumOf = (field: 'size' | 'turns'): number => batches.reduce((sum, batch) => sum + batch[field], 0);
  const [size, totals] = [sumOf('size'), { turns: sumOf('turns'), liveCalls: 0, spentUsd: 0 }];
  const isLarge = size >= WORTH_STORING || plan.scenarios.some((scenario) => 'read' in scenario);
  /** Of the finished batches, and of the main thread's current one. */
  let [turnsDone, turnsHere, sizeDone, sizeHere] = [0, 0, 0, 0];
  const report = (finished?: Conversation): void =>
    options.onProgress?.({ ...totals, turnsDone: turnsDone + turnsHere, finished });

  const { promise: workers, resolve } = Promise.withResolvers<Worker[]>();
  let hasCalledWorkers = false;
  function callWorkers(): void {
    hasCalledWorkers = true;
    const players = pool.playersFor(plan, options);
    resolve(areEven ? takingAhead(players) : players);
  }

  const [startedAt, cpuAtStart] = [performance.now(), process.cpuUsage()];
  const playHere = offlinePlayer(plan, {
    ...options,
    onProgress(progress) {
      turnsHere = progress.turnsDone;
      report(progress.finished);
      if (hasCalledWorkers || !progress.finished) return;
      const done = sizeDone + (sizeHere * progress.turnsDone) / progress.turns;
      const isLong = (elapsedMs: number): boolean =>
        elapsedMs > TRIAL_MS && (elapsedMs * (size - sizeDone - sizeHere)) / done > WORTH_SHARING_MS;
      // On a machine that is busy with other work, the clock alone would call for workers that have no core.
      if (isLong(performance.now() - startedAt) && isLong(process.cpuUsage(cpuAtStart).user / 1000))
        callWorkers();
    },
  });

  async function here(batch: Batch): Promise<Made[]> {
    sizeHere = batch.size;
    const played = byScenario(batch.scenarios, await playHere(batch.scenarios));
    [turnsDone, turnsHere, sizeDone] = [turnsDone + batch.turns, 0, sizeDone + batch.size];
    if (!storing || !isLarge) return played.map((whole) => ({ kind: 'whole', whole }));
    return played.map((whole) => ({ kind: 'written', written: writeClean(whole, storing.secrets), whole }));
  }

  async function there(worker: Worker, batch: Batch): Promise<Made[] | undefined> {
    const scenarios = batch.scenarios.map(portableScenario);
    if (storing) {
      const written = await worker.run('playAndWrite', { scenarios, secrets: storing.secrets });
      if (written) turnsDone += batch.turns;
      report();
      return written?.map((each) => ({ kind: 'written', written: each }));
    }
    const packed = await worker.run('play', scenarios);
    const played = packed?.map((texts, at) =>
      unpack(wholeScenario(batch.scenarios[at] as AnyScenario), texts),
    );
    if (played) turnsDone += batch.turns;
    for (const conversation of played?.flat() ?? []) report(conversation);
    return played?.map((whole) => ({ kind: 'whole', whole }));
  }

  if (pool.isAsked || pool.isStarted) callWorkers();
  const keep = (made: Made[]): (readonly AnyConversation[])[] =>
    made.map((each) =>
      each.kind === 'whole' ? each.whole : (storing as Storing).store(each.written, each.whole),
    );
  const played = (await share({ jobs: batches, workers, here, there, keep })).flat();
  const byName = new Map(played.map((own) => [own[0]?.scenario, own]));
  const conversations = plan.scenarios.flatMap(({ name }) => byName.get(name) ?? []);
  return { conversations, liveCalls: 0, spentUsd: 0 };
}
