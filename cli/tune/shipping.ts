/** What a user needs once there is a choice: from what length it pays, and the entry to ship. */

import { relative } from 'node:path';
import { familyScale, ratesOf } from '../../harness/cost/token-scale.ts';
import type { Json, JsonObject } from '../../harness/messages/message.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import { isStandIn, type Model } from '../../harness/providers/model.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import { withoutCredentials } from '../../harness/providers/transport/secrets.ts';
import type { Call, Conversation } from '../../harness/results/results.ts';
import { LEAST_SAVING } from '../../harness/statistics/decide.ts';
import { percentile } from '../../harness/statistics/percentile.ts';
import { STRATEGY_FILE } from '../../strategies/custom/load.ts';
import type { Opened } from './source.ts';
import type { Trials } from './trials.ts';

/** The choice as production needs it. */
export interface Shipping {
  readonly entry: JsonObject;
  /** What `createContext` takes beside it: the model that most conversations were priced with, and where files are. */
  readonly settings: JsonObject;
  /** What was added to each budget for a whole request, for the prompt and tools that the logs lack. */
  readonly addedTokens: number;
  /** The entry has such a budget. */
  readonly hasBudget: boolean;
  /** The logs neither hold the tool definitions nor show their size. */
  readonly lacksTools: boolean;
}

const isRequest = ({ purpose, aside }: Call): boolean => purpose === 'reply' && !aside;

/**
 * Had every conversation ended before its requests reached this many tokens, the saving would be under 5%.
 * Missing if there is no such length.
 */
export function breakEven(
  control: readonly Conversation[],
  chosen: readonly Conversation[],
  isPriced: boolean,
): number | undefined {
  const expense = (call: Call | undefined): number => (isPriced ? call?.costUsd : call?.inputTokens) ?? 0;
  const steps = control.flatMap((theirs, place) => {
    const { calls, probes } = chosen[place] as Conversation;
    const refetch = new Map(probes.map(({ call, refetchCostUsd }) => [call, refetchCostUsd]));
    const own = calls.flatMap((call, at) => (isRequest(call) ? expense(call) + (refetch.get(at) ?? 0) : []));
    let length = 0;
    return theirs.calls.filter(isRequest).map((call, at) => {
      length = Math.max(length, call.inputTokens ?? 0);
      return { length, cost: own[at] ?? 0, controlCost: expense(call) };
    });
  });
  let [cost, controlCost] = [0, 0];
  let longest: number | undefined;
  for (const step of steps.sort((a, b) => a.length - b.length)) {
    cost += step.cost;
    controlCost += step.controlCost;
    if (cost > controlCost * (1 - LEAST_SAVING)) longest = step.length;
  }
  return longest && Number(longest.toPrecision(2));
}

/** The scenarios of the model that has the most of them. */
function usualScenarios(trials: Trials): ReturnType<Trials['open']>[] {
  const opened = trials.plan.scenarios.map((_, place) => trials.open(place));
  return (
    [...Map.groupBy(opened, ({ model }) => model.id).values()].sort((a, b) => b.length - a.length)[0] ?? []
  );
}

export const usualModel = (trials: Trials): Model | undefined => usualScenarios(trials)[0]?.model;

/** The options that count the whole request, system prompt and tools included. */
const WHOLE_REQUEST = ['maxTokens', 'trimTo'];

function raised(entry: JsonObject, tokens: number): JsonObject {
  const { steps, trigger } = entry;
  const result: Record<string, JsonObject[string]> = { ...entry };
  for (const key of WHOLE_REQUEST) if (typeof entry[key] === 'number') result[key] = entry[key] + tokens;
  if (isObject(trigger) && typeof trigger.inputTokens === 'number')
    result.trigger = { inputTokens: trigger.inputTokens + tokens };
  if (Array.isArray(steps))
    result.steps = steps.map((step) => (isObject(step) ? raised(step, tokens) : step));
  return result;
}

/** The cache policy that the logs used, where production would take another by default. */
function loggedPolicy(models: readonly Model[]): string | undefined {
  const lifetimeOf = ({ cache }: Model): number => (cache ? cache.lifetimeSeconds : 0);
  const seconds = percentile(models.map(lifetimeOf), 50);
  if (seconds === undefined || seconds === lifetimeOf(resolveModel(models[0]?.id ?? ''))) return undefined;
  return seconds === 0 ? 'off' : seconds % 3600 === 0 ? `${seconds / 3600}h` : `${seconds / 60}m`;
}

/** Strategies go by a model's prices, window and cache, so production must be given those that the suite sets. */
function modelSetting({ id, name }: Model, { written }: Opened): Json {
  const spec = written.models?.find((each) => typeof each === 'object' && (each.name ?? each.id) === name);
  if (typeof spec !== 'object') return id;
  const { provider, price, contextWindow, cache } = spec;
  return JSON.parse(JSON.stringify({ id, provider, price, contextWindow, cache }));
}

const usesFile = ({ use, steps }: JsonObject): boolean =>
  STRATEGY_FILE.test(String(use)) ||
  (Array.isArray(steps) && steps.some((step) => usesFile(isObject(step) ? step : { use: step })));

export function shippingOf(opened: Opened, trials: Trials, measured: JsonObject): Shipping {
  const usual = usualScenarios(trials);
  const models = usual.flatMap(({ model }) => (isStandIn(model) ? [] : model));
  // The billing is in the provider's tokens, and budgets are in ours.
  const unlogged = usual.map(
    ({ billing, toolTokens, model: { id } }) =>
      (billing.scale.overhead(toolTokens) - familyScale(id).overhead(toolTokens)) / ratesOf(id).code,
  );
  const hasBudget = JSON.stringify(raised(measured, 1)) !== JSON.stringify(measured);
  const addedTokens = hasBudget ? Math.max(0, Math.round((percentile(unlogged, 50) ?? 0) / 100) * 100) : 0;
  const baseDir = relative('.', opened.suite.dir);
  const cache = measured.cache ?? (models.length > 0 ? loggedPolicy(models) : undefined);
  return {
    entry: { ...withoutCredentials(raised(measured, addedTokens)), ...(cache !== undefined && { cache }) },
    settings: {
      ...(models[0] && { model: modelSetting(models[0], opened) }),
      ...(usesFile(measured) && baseDir !== '' && { baseDir }),
    },
    addedTokens,
    hasBudget,
    lacksTools: usual.some(
      ({ billing, scenario: { tools, turns } }) =>
        tools.length === 0 &&
        billing.steps.size === 0 &&
        turns.some(({ messages }) => messages.some(({ toolCalls }) => toolCalls)),
    ),
  };
}
