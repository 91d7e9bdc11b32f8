// What a worker thread runs. It is built as dist/worker.cjs, and each export is a task.
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import type { Model } from '../../harness/providers/model.ts';
import { modelsOf } from '../../harness/run/check-plan.ts';
import type { Plan, PlayOptions } from '../../harness/run/plan.ts';
import { offlinePlayer } from '../../harness/run/play.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { type PackedScenario, wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import type { WrittenScenario } from '../../reports/parts.ts';
import {
  type ChatJob,
  type ImportedChat,
  importChat as importWith,
} from '../../scenarios/importers/import-chat.ts';
import { createRedactor, type Redactor } from '../../scenarios/importers/redact.ts';
import { enableWatchdog } from '../../strategies/custom/watchdog.ts';
import { writeClean } from '../run/without-secrets.ts';
import { type Setting, type Tally, Trials } from '../tune/trials.ts';
import { byScenario, type PortablePlan, pack, restorePlan } from './transfer.ts';

export { importItem } from '../../scenarios/importers/import-benchmark.ts';

const redactors = new Map<string, Promise<Redactor>>();

export async function importChat(job: ChatJob): Promise<ImportedChat> {
  // The main thread has made the same redactor, so its settings have no fault.
  const create = (): Promise<Redactor> => createRedactor(job.redact, (_, message) => new Error(message));
  return importWith(job, await redactors.getOrInsertComputed(JSON.stringify(job.redact), create));
}

type Options = Pick<PlayOptions, 'mode' | 'env' | 'concurrency'>;

let plan: Plan;
let options: Options;
let player: ReturnType<typeof offlinePlayer>;
/** A batch that came ahead waits for its turn. */
const inTurn = pLimit(1);

/** Comes before any task that plays. */
export async function setUp(given: { plan: PortablePlan; options: Options }): Promise<void> {
  enableWatchdog();
  [plan, options] = [await restorePlan(given.plan), given.options];
  player = offlinePlayer(plan, options);
}

type Batch = readonly (Scenario | PackedScenario)[];

/** For the library: every conversation of each scenario, whole. */
export const play = (batch: Batch): Promise<string[][]> =>
  inTurn(async () => {
    const scenarios = batch.map(wholeScenario);
    return byScenario(scenarios, await player(scenarios)).map((own, at) =>
      pack(scenarios[at] as Scenario, own),
    );
  });

/** For the command: the same, as their parts of the reports. */
export const playAndWrite = (task: {
  scenarios: Batch;
  secrets: readonly string[];
}): Promise<WrittenScenario[]> =>
  inTurn(async () => {
    const scenarios = task.scenarios.map(wholeScenario);
    const written = byScenario(scenarios, await player(scenarios)).map((own) =>
      writeClean(own, task.secrets),
    );
    // Handed over rather than copied.
    const buffers = written.flatMap(({ results, others }) => [results.bytes.buffer, others.bytes.buffer]);
    return Piscina.move({
      [Piscina.transferableSymbol]: buffers,
      [Piscina.valueSymbol]: written,
    } as never) as never;
  });

/** A piece of `tune`'s work on one scenario, which stays with this worker. */
export interface Trial {
  /** Places in the plan. */
  readonly model: number;
  readonly place: number;
  /** Sent with its first trial. */
  readonly scenario: Scenario | undefined;
  /** The settings whose conversations are still wanted, if that has changed. */
  readonly keep: readonly string[] | undefined;
  readonly settings: readonly Setting[];
}

const held: Scenario[] = [];
const byModel: Trials[] = [];

function trialsFor({ model, place, scenario, keep }: Trial): Trials {
  if (scenario) held[place] ??= scenario;
  byModel[model] ??= new Trials({ ...plan, scenarios: held }, modelsOf(plan)[model] as Model, options);
  if (keep) byModel[model].keepOnly(keep);
  return byModel[model];
}

export async function tallies(trial: Trial): Promise<Tally[]> {
  return trialsFor(trial).tallies(trial.place, trial.settings);
}

export async function conversation(trial: Trial): Promise<string[]> {
  const played = await trialsFor(trial).conversation(trial.place, trial.settings[0] as Setting);
  return pack(held[trial.place] as Scenario, [played]);
}
