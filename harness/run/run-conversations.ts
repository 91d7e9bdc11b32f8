import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type Billing, billingOf } from '../cost/logged-usage.ts';
import { pricingOf, withEntryCache } from '../cost/pricing.ts';
import type { Setup } from '../play/stage.ts';
import { isLoopback } from '../providers/endpoint.ts';
import type { Model } from '../providers/model.ts';
import type { FixtureFile } from '../recording/fixture-file.ts';
import type { Recorder } from '../recording/recorder.ts';
import type { Conversation } from '../results/results.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { type AnyScenario, outlineOf, wholeScenario } from '../scenario/stored-scenario.ts';
import { countToolTokens, createCounter } from '../tokens/counter.ts';
import { modelIn, modelsOf } from './check-plan.ts';
import { createModelFor } from './model-for.ts';
import type { Plan, PlayOptions, Progress } from './plan.ts';
import { runConversation } from './run-conversation.ts';

/** A replay never waits for anything, so it has to make way for signals, the progress bar and workers that want work. */
export const YIELD_EVERY_MS = 3;
const PROGRESS_EVERY_MS = 50;

export interface Schedule {
  /** Missing in a dry run. */
  readonly recorder: Recorder | undefined;
  /** How many conversations are under way at once. */
  readonly width: number;
  /** Aborted at an error that ends the run. */
  readonly failed?: AbortController;
  /** Whether an aside or a step's question is put to the model. Default: all are. */
  readonly asks?: (model: string, strategy: string, scenario: string, question: string) => boolean;
  readonly onScenarioEnd?: (file: FixtureFile) => void;
  readonly onProgress?: (progress: Pick<Progress, 'turnsDone' | 'turns' | 'finished'>) => void;
}

/** What a scenario's conversations share. */
export interface OpenScenario
  extends Pick<Setup, 'scenario' | 'countTokens' | 'toolTokens' | 'ask' | 'acceptedSettings'> {
  readonly file: FixtureFile | undefined;
  /** By the plan's model. */
  readonly priced: ReadonlyMap<Model, { readonly model: Model; readonly billing: Billing }>;
}

export function openScenario(
  scenario: Scenario,
  models: readonly Model[],
  recorder: Recorder | undefined,
): OpenScenario {
  const file = recorder?.open(scenario.name);
  const countTokens = createCounter(file?.counts, scenario.standInTokens);
  const toolTokens = countToolTokens(scenario.tools, countTokens);
  const ask: Setup['ask'] = recorder && file && ((call) => recorder.call(file, call));
  const priced = new Map(
    models.map((named) => {
      const model = modelIn(scenario, named);
      return [named, { model, billing: billingOf(scenario, model, countTokens, toolTokens) }];
    }),
  );
  return { scenario, file, countTokens, toolTokens, ask, priced, acceptedSettings: new Set() };
}

/** Plays every cell of the plan, and gives the conversations in the plan's order. */
export async function runConversations(
  plan: Plan,
  options: PlayOptions,
  schedule: Schedule,
): Promise<Conversation[]> {
  const cells = modelsOf(plan).flatMap((model) => {
    const selfHosted = model.baseUrl !== undefined || isLoopback(model, options.env);
    return plan.strategies.flatMap((strategy) =>
      Array.from({ length: plan.repeats }, (_, at) => ({ model, selfHosted, strategy, repeat: at + 1 })),
    );
  });
  const turns = cells.length * plan.scenarios.reduce((sum, scenario) => sum + outlineOf(scenario).turns, 0);
  const modelFor = createModelFor(plan.namedModels);
  const limit = pLimit(schedule.width);
  const { failed = new AbortController() } = schedule;
  let turnsDone = 0;
  let yieldAt = performance.now() + YIELD_EVERY_MS;
  let progressAt = yieldAt + PROGRESS_EVERY_MS;

  function pause(): Promise<void> | undefined {
    failed.signal.throwIfAborted();
    options.signal?.throwIfAborted();
    if (performance.now() < yieldAt) return undefined;
    yieldAt = performance.now() + YIELD_EVERY_MS;
    if (yieldAt > progressAt) {
      progressAt = yieldAt + PROGRESS_EVERY_MS;
      schedule.onProgress?.({ turnsDone, turns });
    }
    return setImmediate();
  }

  function playScenario(listed: AnyScenario): Promise<Conversation>[] {
    let shared: OpenScenario | undefined;
    let left = cells.length;
    const playOne = async (cell: (typeof cells)[number]): Promise<Conversation> => {
      failed.signal.throwIfAborted();
      shared ??= openScenario(wholeScenario(listed), modelsOf(plan), schedule.recorder);
      const { scenario } = shared;
      const { model: own, billing } = shared.priced.get(cell.model) as { model: Model; billing: Billing };
      const model = withEntryCache(own, cell.strategy);
      const today = pricingOf(model);
      let begun = 0;
      const onTurn = (): void => {
        if (begun++ > 0) turnsDone++;
      };
      const finished = await runConversation(
        {
          ...shared,
          ...cell,
          model,
          pricing: shared.file ? schedule.recorder?.pricingFor(shared.file, model, today) : today,
          billing,
          scale: billing.scale,
          settings: plan,
          answers: plan.ask !== 'summaries',
          asks: (question) =>
            schedule.asks?.(cell.model.name, cell.strategy.name, scenario.name, question) ?? true,
          modelFor,
          pause,
          onTurn,
        },
        options,
      );
      turnsDone += scenario.turns.length - Math.max(0, begun - 1);
      schedule.onProgress?.({ turnsDone, turns, finished });
      if (--left === 0) {
        if (shared.file) schedule.onScenarioEnd?.(shared.file);
        shared = undefined;
      }
      return finished;
    };
    return cells.map((cell) => limit(() => playOne(cell).catch(stopAll)));
  }

  function stopAll(error: unknown): never {
    failed.abort(error);
    throw error;
  }

  // Calls under way are paid for, so they are awaited and saved even when the run has failed.
  const settled = await Promise.allSettled(plan.scenarios.flatMap(playScenario));
  failed.signal.throwIfAborted();
  return settled.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
}
