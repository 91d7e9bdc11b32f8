// Plans and conversations in the forms in which they pass between threads.
import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../../harness/messages/message.ts';
import type { Conversation } from '../../harness/results/results.ts';
import { restoreMessages } from '../../harness/results/results-file.ts';
import type { Plan } from '../../harness/run/plan.ts';
import { type Scenario, systemMessage } from '../../harness/scenario/scenario.ts';
import type { FunctionStrategy } from '../../harness/strategy/strategy.ts';
import { remake } from '../../strategies/resolve.ts';

/** A plan with no scenarios and no functions. */
export interface PortablePlan extends Omit<Plan, 'scenarios' | 'strategies' | 'undecided'> {
  readonly strategies: readonly Omit<FunctionStrategy, 'run'>[];
}

/** Undefined if a strategy is an agent, is written inline, or has options that are not plain data. */
export function portable({
  scenarios: _,
  undecided: __,
  strategies,
  ...settings
}: Plan): PortablePlan | undefined {
  const made = strategies.flatMap((strategy) => {
    if (strategy.kind === 'agent') return [];
    const { run: _run, ...data } = strategy;
    return data.recipe ? data : [];
  });
  try {
    const survives = made.length === strategies.length && isDeepStrictEqual(structuredClone(made), made);
    return survives ? { ...settings, strategies: made } : undefined;
  } catch {
    return undefined;
  }
}

export async function restorePlan({ strategies, ...settings }: PortablePlan): Promise<Plan> {
  return { ...settings, scenarios: [], strategies: await Promise.all(strategies.map(remake)) };
}

/** The conversations of each scenario. */
export function byScenario(
  scenarios: readonly { readonly name: string }[],
  conversations: readonly Conversation[],
): Conversation[][] {
  const played = Map.groupBy(conversations, ({ scenario }) => scenario);
  return scenarios.map(({ name }) => played.get(name) ?? []);
}

function messagesOf(scenario: Scenario): Message[] {
  const system = systemMessage(scenario);
  return scenario.turns.flatMap(({ messages }) => messages).concat(system ?? []);
}

/** JSON, which is read faster than a structured clone. The scenario's own messages go by number, as both sides hold them. */
export function pack(scenario: Scenario, conversations: readonly Conversation[]): string[] {
  const places = new Map(messagesOf(scenario).map((message, place) => [message, place]));
  return conversations.map((conversation) =>
    JSON.stringify({
      ...conversation,
      entries: conversation.entries.map((entry) => ({
        ...entry,
        message: places.get(entry.message) ?? entry.message,
      })),
    }),
  );
}

export function unpack(scenario: Scenario, packed: readonly string[]): Conversation[] {
  const messages = messagesOf(scenario);
  return packed.map((text) => {
    const conversation = JSON.parse(text) as Conversation;
    restoreMessages(conversation, messages);
    return conversation;
  });
}
