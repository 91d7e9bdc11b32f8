import { isLoopback } from '../providers/endpoint.ts';
import { fixturePath } from '../recording/fixture-disk.ts';
import type { FixtureFile } from '../recording/fixture-file.ts';
import { lockFixtures } from '../recording/fixture-lock.ts';
import { DEFAULT_CONCURRENCY, LiveCalls } from '../recording/live-calls.ts';
import { Recorder } from '../recording/recorder.ts';
import type { Conversation } from '../results/results.ts';
import type { AnyScenario } from '../scenario/stored-scenario.ts';
import { checkPlan } from './check-plan.ts';
import type { Plan, Played, PlayOptions } from './plan.ts';
import { refreshedModels } from './refresh.ts';
import { runConversations, type Schedule } from './run-conversations.ts';
import { runRounds } from './sampling.ts';

export { forecast } from './forecast.ts';
export { prune } from './prune.ts';

/**
 * Strategies that share a request wait on the same call, so more conversations run than requests may.
 * One at a time stays one at a time, which lets a local server reuse its cache as it would in production.
 */
function widthOf(plan: Plan, { concurrency, env }: PlayOptions): number {
  const requests =
    concurrency ?? (plan.models.every((model) => isLoopback(model, env)) ? 1 : DEFAULT_CONCURRENCY);
  return requests === 1 ? 1 : requests * Math.max(4, plan.strategies.length);
}

async function record(plan: Plan, options: PlayOptions): Promise<Played> {
  const live = new LiveCalls(options);
  const refreshes = refreshedModels(plan, options);
  const recorder = new Recorder({
    folder: plan.fixtures,
    suiteFile: plan.suiteFile,
    onMiss: { kind: 'record', live },
    refreshes,
  });
  const release = lockFixtures(
    plan.fixtures,
    plan.scenarios.map(({ name }) => fixturePath(plan.fixtures, name)),
  );
  try {
    // By path: a later round opens a fixture again, and holds all that the earlier ones asked.
    const refreshed = new Map<string, FixtureFile>();
    const { conversations, look } = await runRounds(plan, options, {
      recorder,
      width: widthOf(plan, options),
      failed: live.halt,
      onScenarioEnd: (file) => (refreshes ? refreshed.set(file.path, file) : file.save()),
      onProgress: (progress) =>
        options.onProgress?.({ ...progress, liveCalls: live.calls, spentUsd: live.spentUsd }),
    });
    if (conversations.every(({ outcome }) => outcome.kind !== 'error'))
      for (const file of refreshed.values()) file.save();
    return { conversations, look, liveCalls: live.calls, spentUsd: live.spentUsd };
  } finally {
    release();
  }
}

const NOTHING_LIVE = { liveCalls: 0, spentUsd: 0 };

function offlineSchedule(plan: Plan, { mode, concurrency, onProgress }: PlayOptions): Schedule {
  return {
    recorder:
      mode === 'replay' ? new Recorder({ folder: plan.fixtures, onMiss: { kind: 'fail' } }) : undefined,
    width: concurrency ?? 1,
    onProgress: (progress) => onProgress?.({ ...progress, ...NOTHING_LIVE }),
  };
}

/** For a dry run, or a replay that has no rounds: plays the plan on some scenarios at a time. */
export function offlinePlayer(
  plan: Plan,
  options: PlayOptions,
): (scenarios: readonly AnyScenario[]) => Promise<Conversation[]> {
  const schedule = offlineSchedule(plan, options);
  return (scenarios) => runConversations({ ...plan, scenarios }, options, schedule);
}

/** Plays every scenario with every model and strategy. Only `record` calls a provider or writes a file. */
export async function play(plan: Plan, options: PlayOptions): Promise<Played> {
  checkPlan(plan, options.mode === 'dry-run');
  if (options.mode === 'record') return record(plan, options);
  return { ...(await runRounds(plan, options, offlineSchedule(plan, options))), ...NOTHING_LIVE };
}
