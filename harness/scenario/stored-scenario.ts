// A large import keeps each scenario's messages out of memory until the scenario is played.
import type { Spool } from '../files/spool.ts';
import type { Scenario } from './scenario.ts';

/** What planning a run needs to know of a scenario's contents. */
export interface Outline {
  readonly turns: number;
  /** A rough measure of the time that one play takes. */
  readonly messages: number;
  /** A probe needs a judge. */
  readonly isJudged: boolean;
  /** It scores a model's next step, and has no tool definitions of its own. */
  readonly needsTools: boolean;
  readonly loggedModel: string | undefined;
}

/** `system` and `tools` are used only where the body has none. */
interface Head extends Pick<Scenario, 'name' | 'tags' | 'group' | 'system' | 'tools'> {
  readonly outline: Outline;
}

/** As it passes between threads. */
export interface PackedScenario extends Head {
  readonly body: Uint8Array;
}

export interface StoredScenario extends Head {
  readonly read: () => Uint8Array;
}

export type AnyScenario = Scenario | StoredScenario;

/** Loading it would slow the start of every run. */
export const v8 = (): typeof import('node:v8') => process.getBuiltinModule('node:v8');

export function outlineOf(scenario: AnyScenario | PackedScenario): Outline {
  if ('outline' in scenario) return scenario.outline;
  const { turns, steps, tools, log } = scenario;
  return {
    turns: turns.length,
    messages: turns.reduce((sum, { messages }) => sum + messages.length, 1),
    isJudged: turns.some(({ probes }) => probes.some(({ expect }) => expect.judge !== undefined)),
    needsTools: steps?.score === 'next-step' && tools.length === 0,
    loggedModel: log?.model,
  };
}

export function packScenario(scenario: Scenario): PackedScenario {
  const { name, tags, group, system, tools, ...rest } = scenario;
  const body = { ...rest, ...(system !== undefined && { system }), ...(tools.length > 0 && { tools }) };
  return { name, tags, group, tools: [], outline: outlineOf(scenario), body: v8().serialize(body) };
}

export function storeScenario({ body, ...head }: PackedScenario, spool: Spool): StoredScenario {
  return { ...head, read: spool.add(body) };
}

/** The form that can be sent to another thread. */
export function portableScenario(scenario: AnyScenario): Scenario | PackedScenario {
  if (!('read' in scenario)) return scenario;
  const { read, ...head } = scenario;
  return { ...head, body: read() };
}

export function wholeScenario(scenario: AnyScenario | PackedScenario): Scenario {
  const portable = 'read' in scenario ? portableScenario(scenario) : scenario;
  if (!('body' in portable)) return portable;
  const { outline: _, body, ...head } = portable;
  return { ...head, ...v8().deserialize(body) };
}
