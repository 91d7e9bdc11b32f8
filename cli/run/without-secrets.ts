import { mapStrings } from '../../harness/agent/mask.ts';
import type { JsonObject } from '../../harness/messages/message.ts';
import type { Environment } from '../../harness/providers/endpoint.ts';
import {
  credentialsIn,
  scrubJson,
  scrubMessage,
  secretsOfModel,
  spellingsOf,
} from '../../harness/providers/transport/secrets.ts';
import type { Brief, Conversation, Results } from '../../harness/results/results.ts';
import type { Plan } from '../../harness/run/plan.ts';
import { type WrittenScenario, writeScenario } from '../../reports/parts.ts';

export function secretsOfRun({ namedModels, judge, strategies }: Plan, env: Environment): string[] {
  const agentModels = strategies.flatMap((strategy) => (strategy.kind === 'agent' ? strategy.models : []));
  const models = [...namedModels, ...agentModels, ...(judge ? [judge] : [])];
  return spellingsOf([
    ...models.flatMap((model) => secretsOfModel(model, env)),
    ...credentialsIn([env, ...strategies.map(({ options }) => options)]).map((value) => value.trim()),
  ]);
}

const clean = <Each extends Brief>(conversation: Each, secrets: readonly string[]): Each => ({
  ...conversation,
  outcome: scrubJson(conversation.outcome, secrets),
  findings: conversation.findings.map((each) => ({ ...each, detail: scrubJson(each.detail, secrets) })),
});

export const writeClean = (
  conversations: readonly Conversation[],
  secrets: readonly string[],
): WrittenScenario => writeScenario(conversations.map((each) => clean(each, secrets)));

/** Results are shared, and users' own code can put a key into its options, an error or a finding. */
export function withoutSecrets<Each extends Brief>(
  results: Results<Each>,
  secrets: readonly string[],
): Results<Each> {
  return {
    ...results,
    strategies: results.strategies.map((strategy) => ({
      ...strategy,
      options: mapStrings(strategy.options, (text) => scrubMessage(text, secrets)) as JsonObject,
    })),
    conversations: results.conversations.map((each) => clean(each, secrets)),
  };
}
