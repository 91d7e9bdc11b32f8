import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { InputError } from '../../harness/errors/errors.ts';
import { type Document, documentOf, readDocument } from '../../harness/input/document.ts';
import type { Model } from '../../harness/providers/model.ts';
import { toSeconds } from '../../harness/providers/model-spec.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import type { Criteria } from '../../harness/results/results.ts';
import { checkPlan, modelsOf } from '../../harness/run/check-plan.ts';
import type { Plan } from '../../harness/run/plan.ts';
import { type AnyScenario, outlineOf } from '../../harness/scenario/stored-scenario.ts';
import { CONTROL, type Strategy } from '../../harness/strategy/strategy.ts';
import type { Bulk } from '../../scenarios/importers/bulk.ts';
import { loadScenarioEntry } from '../../scenarios/load.ts';
import type { LoadedScenarios } from '../../scenarios/loaded.ts';
import { enableWatchdog } from '../../strategies/custom/watchdog.ts';
import { control, resolveStrategyEntry } from '../../strategies/resolve.ts';
import { atPlace } from './at-place.ts';
import { nameGuard, namesOf, unknownName } from './names.ts';
import { readProductionSetup } from './production-setup.ts';
import { gateLimitsSchema, type SuiteSettings, suiteSchema } from './schema.ts';
import type { SuiteInput } from './suite-input.ts';
import { undecidedBy } from './undecided.ts';

export const DEFAULT_SUITE = 'ctxbench.yaml';

/** A file, or an object whose paths are relative to the working folder. */
export type SuiteSource = string | SuiteInput;

export interface Suite {
  /** The folder that the suite's paths are relative to. */
  readonly dir: string;
  readonly plan: Plan;
  readonly criteria: Criteria;
  readonly notices: readonly string[];
  readonly unsampled?: readonly string[];
  readonly note?: string;
}

interface Opened {
  readonly document: Document;
  readonly settings: SuiteSettings;
  readonly dir: string;
}

function loadModels({ document, settings }: Opened): Model[] {
  const claim = nameGuard(document, 'model', 'Give one of them its own "name".');
  return settings.models.map((spec, at) => {
    const model = resolveModel(spec);
    claim(model.name, ['models', at]);
    return model;
  });
}

/** The plan with no scenarios or strategies yet. */
function startPlan(opened: Opened): Plan {
  const { judge, repeats, replyTokens, turnGap, fixtures } = opened.settings;
  const models = loadModels(opened);
  return {
    scenarios: [],
    strategies: [],
    models,
    namedModels: models,
    judge:
      judge === undefined ? undefined : (models.find(({ name }) => name === judge) ?? resolveModel(judge)),
    repeats,
    replyTokens,
    turnGapSeconds: toSeconds(turnGap),
    fixtures: resolve(opened.dir, fixtures),
  };
}

/** The strategies of each entry. */
async function loadStrategies({ document, settings, dir }: Opened): Promise<Strategy[][]> {
  const claim = nameGuard(document, 'strategy', 'Give one of them its own "name".');
  const entries: Strategy[][] = [];
  for (const at of settings.strategies.keys()) {
    const path = ['strategies', at];
    const resolved = await resolveStrategyEntry(document, path, resolve(dir));
    for (const strategy of resolved) {
      if (strategy.name === CONTROL && strategy.use !== CONTROL) {
        throw document.error(path, `"${CONTROL}" is the control's name. Give this strategy another "name".`);
      }
      if (strategy.name === CONTROL && strategy.cache) {
        throw document.error(
          path,
          `the control runs with the model's cache. Give this entry its own "name", such as full-${strategy.cache}.`,
        );
      }
      claim(strategy.name, path);
    }
    entries.push(resolved.filter(({ name }) => name !== CONTROL));
  }
  return entries;
}

async function loadScenarios(
  { document, settings, dir }: Opened,
  started: Plan,
  dryRun: boolean,
  bulk: Bulk | undefined,
): Promise<LoadedScenarios> {
  const claim = nameGuard(document, 'scenario', 'Rename one of them, or list it only once.');
  const withSetup = readProductionSetup(document, settings, dir);
  const scenarios: AnyScenario[] = [];
  const notices: string[] = [];
  const unsampled: string[] = [];
  for (const at of settings.scenarios.keys()) {
    const path = ['scenarios', at];
    const loaded = await loadScenarioEntry(document, path, resolve(dir), bulk);
    if (loaded.scenarios.length === 0) {
      throw document.error(path, ['this gives no scenario. Fix or remove it.', ...loaded.notices].join('\n'));
    }
    const whole = loaded.scenarios.map(withSetup);
    atPlace(document, path, () => checkPlan({ ...started, scenarios: whole }, dryRun));
    for (const scenario of whole) {
      claim(scenario.name, path);
      scenarios.push(scenario);
    }
    for (const notice of loaded.notices) notices.push(notice);
    for (const name of loaded.unsampled ?? []) unsampled.push(name);
  }
  return { scenarios, notices, unsampled };
}

function validateGates({ document, settings }: Opened, strategies: string[], models: string[]): void {
  const limits = gateLimitsSchema.keyof().options;
  for (const [at, gate] of settings.gates.entries()) {
    if (!strategies.includes(gate.strategy)) {
      throw document.error(['gates', at, 'strategy'], unknownName('strategy', gate.strategy, strategies));
    }
    if (gate.model !== undefined && !models.includes(gate.model)) {
      throw document.error(['gates', at, 'model'], unknownName('model', gate.model, models));
    }
    if (limits.every((limit) => gate[limit] === undefined)) {
      throw document.error(['gates', at], `this gate sets no limit. Add one of: ${limits.join(', ')}.`);
    }
  }
}

/** What a recording asks for. The command's flags override the suite. */
function askingOf(
  { document, settings }: Opened,
  flags: Pick<Plan, 'ask' | 'maxProbes'>,
  asksModel: boolean,
): Pick<Plan, 'ask' | 'maxProbes'> {
  const ask = flags.ask ?? settings.ask;
  const maxProbes =
    flags.maxProbes ?? (flags.ask && ask !== 'until-settled' ? undefined : settings.maxProbes);
  if (maxProbes !== undefined && ask !== 'until-settled') {
    const problem = 'a limit on probes needs a run that samples them. Add';
    throw flags.maxProbes
      ? new InputError(`--max-probes: ${problem} --ask until-settled.`)
      : document.error(['maxProbes'], `${problem} ask: until-settled.`);
  }
  const gate = settings.gates.findIndex(({ minRecall }) => minRecall !== undefined);
  if (asksModel && ask !== 'all' && gate !== -1) {
    throw document.error(
      ['gates', gate, 'minRecall'],
      `this needs an answer to every probe, and ask is ${ask}. Remove it, or use --ask all.`,
    );
  }
  return { ask, maxProbes };
}

function open(source: SuiteSource): Opened {
  if (source === DEFAULT_SUITE && !existsSync(source)) {
    throw new InputError(
      `${source}: no such file here. Name a suite file, or write one with "ctxbench init".`,
    );
  }
  const isFile = typeof source === 'string';
  const document = isFile ? readDocument(source) : documentOf(source, 'suite');
  const settings = document.parse(suiteSchema);
  const { baseDir } = settings;
  return {
    document,
    settings,
    dir: isAbsolute(baseDir) ? baseDir : join(isFile ? dirname(source) : '.', baseDir),
  };
}

/** Reads and validates a suite and all that it names. It calls no model. */
export async function loadSuite(
  source: SuiteSource = DEFAULT_SUITE,
  { needsModels, bulk, ...asking }: { needsModels: boolean; bulk?: Bulk } & Pick<Plan, 'ask' | 'maxProbes'>,
): Promise<Suite> {
  enableWatchdog();
  const opened = open(source);
  const started = {
    ...startPlan(opened),
    ...askingOf(opened, asking, needsModels),
    suiteFile: typeof source === 'string' ? resolve(source) : undefined,
  };
  const hasModels = started.models.length > 0;
  const entries = await loadStrategies(opened);
  const { scenarios, notices, unsampled } = await loadScenarios(
    opened,
    started,
    !(needsModels && hasModels),
    bulk,
  );
  const logged = !hasModels && scenarios.some((scenario) => outlineOf(scenario).loggedModel);
  const plan: Plan = { ...started, scenarios, logged, strategies: [control, ...entries.flat()] };
  for (const [at, strategies] of entries.entries()) {
    atPlace(opened.document, ['strategies', at], () => checkPlan({ ...plan, strategies }, true));
  }
  validateGates(opened, namesOf(plan.strategies), namesOf(modelsOf(plan)));
  if (needsModels && !hasModels && plan.ask !== 'summaries') {
    throw opened.document.error(
      ['models'],
      'no model is listed. Add one, such as "models: [claude-haiku-5-5]", or use --dry-run, which needs none.',
    );
  }
  const { margin, unproven, tolerance, latencyTolerance, gates, note } = opened.settings;
  const criteria = { margin, unproven, tolerance, latencyTolerance, gates };
  return {
    dir: opened.dir,
    plan: { ...plan, undecided: undecidedBy(criteria) },
    criteria,
    notices,
    unsampled,
    note,
  };
}
