import { modelOfLog, withLoggedCache } from '../cost/logged-usage.ts';
import { InputError } from '../errors/errors.ts';
import { isStandIn, LOGGED_MODEL, type Model, NO_MODEL } from '../providers/model.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { outlineOf, wholeScenario } from '../scenario/stored-scenario.ts';
import type { Plan } from './plan.ts';

export const modelsOf = (plan: Plan): readonly Model[] =>
  plan.models.length > 0 ? plan.models : [plan.logged ? LOGGED_MODEL : NO_MODEL];

/** The model that a scenario is played and priced with, under one of the plan's names. */
export function modelIn({ log }: Scenario, model: Model): Model {
  if (model !== LOGGED_MODEL) return withLoggedCache(model, log);
  const logged = modelOfLog(log);
  return logged ? { ...logged, name: model.name } : model;
}

/** Refuses a plan that could not give right figures, before anything is called. */
export function checkPlan(plan: Plan, dryRun: boolean): void {
  if (!dryRun && plan.models.length === 0) {
    throw new InputError('The suite names no model. Add one under `models`, or use --dry-run.');
  }
  const needy = plan.strategies.find((strategy) => strategy.kind === 'function' && strategy.needsWindow);
  const played =
    needy && plan.logged
      ? plan.scenarios.map((each) => modelIn(wholeScenario(each), LOGGED_MODEL))
      : modelsOf(plan);
  const windowless = played.find(({ contextWindow }) => contextWindow === undefined);
  if (windowless && needy) {
    const whose = isStandIn(windowless)
      ? 'the suite names no model'
      : `that of ${plan.logged ? windowless.id : windowless.name} is not known`;
    throw new InputError(
      `The strategy ${needy.name} fires at a share of the context window, and ${whose}. Set \`contextWindow\` on the model.`,
    );
  }
  const unanswered = dryRun || plan.ask === 'summaries';
  // The suite's `toolsFile` may have given a stored scenario tools since its outline was made.
  const toolless = unanswered
    ? undefined
    : plan.scenarios.find((scenario) => outlineOf(scenario).needsTools && scenario.tools.length === 0);
  if (toolless) {
    throw new InputError(
      `The log of ${toolless.name} has no tool definitions, so a model cannot take its next step. Give them in the suite's \`toolsFile\`, or remove \`score: next-step\`.`,
    );
  }
  if (unanswered || plan.judge) return;
  const judged = plan.scenarios.find((scenario) => outlineOf(scenario).isJudged);
  if (judged) {
    throw new InputError(
      `The scenario ${judged.name} has a \`judge\` expectation. Name a model under \`judge\` in the suite.`,
    );
  }
}
