import type { Document, Path } from '../harness/input/document.ts';
import { didYouMean } from '../harness/input/suggest.ts';
import type { EvidenceRef, Expectation, Probe, Scenario, Turn } from '../harness/scenario/scenario.ts';
import { holdsText } from '../harness/scoring/text-match.ts';
import { compileExpectation, listOf } from './compile-expectation.ts';
import { compileMessages, type NamedCall } from './compile-messages.ts';
import { compileTools } from './compile-tools.ts';
import { type ScenarioFile, scenarioFileSchema, type TurnSpec } from './schema.ts';

/** What an `id` names: a turn, or a call in it. */
interface Target {
  readonly turn: number;
  readonly aside: boolean;
  readonly call?: NamedCall;
}

interface Context {
  readonly document: Document;
  readonly toolNames: readonly string[];
  readonly targets: ReadonlyMap<string, Target>;
}

/** A call's evidence is its result, unless only its arguments hold the answer, as with the path of an edited file. */
function messageOfCall({ input, request, result }: NamedCall, { all = [], any = [] }: Expectation): string {
  const wanted = [...all.flat(), ...any];
  const holds = (text: string): boolean => wanted.some((words) => holdsText(text, words));
  return holds(JSON.stringify(input ?? {})) && !holds(result.content) ? request.id : result.id;
}

function resolveEvidence(
  id: string,
  turn: number,
  expect: Expectation,
  context: Context,
  path: Path,
): EvidenceRef {
  const { document, targets } = context;
  const target = targets.get(id);
  if (!target) {
    const fix =
      targets.size > 0
        ? didYouMean(id, [...targets.keys()])
        : `Add "id: ${id}" to the one that holds the fact.`;
    throw document.error(path, `no turn or call has the id "${id}". ${fix}`);
  }
  if (target.turn > turn || (target.turn === turn && !target.call)) {
    throw document.error(
      path,
      `"${id}" is in turn ${target.turn}, which is not before this probe. Name an earlier turn, or move the probe.`,
    );
  }
  if (target.aside && target.turn !== turn) {
    throw document.error(
      path,
      `"${id}" is in an aside, which leaves no trace in the history. Remove "aside" from turn ${target.turn}, or name another.`,
    );
  }
  return target.call ? { message: messageOfCall(target.call, expect) } : { turn: target.turn };
}

function compileProbes(turn: TurnSpec, number: number, context: Context, path: Path): Probe[] {
  const { document, toolNames } = context;
  const { expect, evidence, probes } = turn;
  if (probes && expect !== undefined) {
    throw document.error([...path, 'expect'], 'the turn also has "probes". Move this check into that list.');
  }
  if (evidence !== undefined && expect === undefined) {
    throw document.error(
      [...path, 'evidence'],
      'there is no "expect" beside it. Move it next to the check that it supports, or add one.',
    );
  }
  const specs = probes ?? (expect === undefined ? [] : [{ expect, evidence }]);
  if (specs.length === 0 && turn.category !== undefined) {
    throw document.error([...path, 'category'], 'only a probe has a category. Add "expect", or remove this.');
  }
  if (specs.length > 0 && turn.assistant !== undefined) {
    throw document.error(
      [...path, 'assistant'],
      "a probe scores the model's own reply, so it cannot have a scripted one. Remove this, or the expectation.",
    );
  }
  return specs.map((spec, index) => {
    const place = probes ? [...path, 'probes', index] : path;
    const checks = compileExpectation(spec.expect, toolNames, document, [...place, 'expect']);
    const category = spec.category ?? turn.category;
    const refs =
      spec.evidence !== undefined &&
      listOf(spec.evidence).map((id, at) =>
        resolveEvidence(id, number, checks.expect, context, [
          ...place,
          'evidence',
          ...(Array.isArray(spec.evidence) ? [at] : []),
        ]),
      );
    return { question: turn.user, ...checks, ...(refs && { evidence: refs }), ...(category && { category }) };
  });
}

/** Compiles a scenario that already fits the schema. `document` and `path` say where it came from. */
export function compileScenario(file: ScenarioFile, document: Document, path: Path): Scenario {
  const tools = compileTools(file.tools ?? [], document, [...path, 'tools']);
  const targets = new Map<string, Target>();
  const define = (id: string, target: Target, place: Path): void => {
    const first = targets.get(id);
    if (first)
      throw document.error(
        [...place, 'id'],
        `the id "${id}" is already used in turn ${first.turn}. Rename one of them.`,
      );
    targets.set(id, target);
  };

  // Every id is known before any probe is read, so that "later" is told apart from "unknown".
  const scripts = file.turns.map((spec, index) => {
    const place = [...path, 'turns', index];
    const target = { turn: index + 1, aside: spec.aside ?? false };
    const { messages, namedCalls } = compileMessages(spec, target.turn, document, place);
    if (spec.id !== undefined) define(spec.id, target, place);
    for (const call of namedCalls) define(call.id, { ...target, call }, call.path);
    return { spec, place, messages };
  });

  const context = { document, targets, toolNames: tools.map((tool) => tool.name) };
  const turns = scripts.map(
    ({ spec, place, messages }, index): Turn => ({
      number: index + 1,
      messages,
      live: spec.assistant === undefined,
      aside: spec.aside ?? false,
      show: spec.show ?? true,
      probes: compileProbes(spec, index + 1, context, place),
    }),
  );
  const { name, description, tags = [], system, maxSteps } = file;
  return {
    name,
    ...(description && { description }),
    tags,
    ...(system?.trim() && { system }),
    tools,
    turns,
    ...(maxSteps && { maxSteps }),
  };
}

/** Validates and compiles the scenario at `path`, or throws an InputError. */
export function parseScenario(document: Document, path: Path = []): Scenario {
  return compileScenario(document.parse(scenarioFileSchema, path), document, path);
}
