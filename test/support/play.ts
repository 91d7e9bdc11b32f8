/**
 * Plays scenarios through the real loop, written as a suite would write them.
 *
 *   const [conversation] = await playSuite({ scenarios: ['favourite-colour'], strategies: [{ use: 'window' }] });
 *
 * The default is a dry run with no model. The control is not added.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { documentOf } from '../../harness/input/document.ts';
import type { ModelSpec } from '../../harness/providers/model-spec.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import type { Plan, PlayOptions } from '../../harness/run/plan.ts';
import { play } from '../../harness/run/play.ts';
import { loadScenarioEntry } from '../../scenarios/load.ts';
import { resolveStrategyEntry } from '../../strategies/resolve.ts';
import { type Respond, startMockServer } from './mock-server.ts';

export interface TestSuite {
  scenarios: unknown[];
  strategies?: unknown[];
  models?: ModelSpec[];
  judge?: ModelSpec;
  repeats?: number;
  turnGapSeconds?: number;
  fixtures?: string;
}

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'ctxbench-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A mock server that is closed when the test ends, and that keeps the warm-up call away from `respond`. */
export async function serve(respond: Respond = () => 'OK') {
  const requests: Parameters<Respond>[0][] = [];
  const server = await startMockServer((request) => {
    if (request.messages.length === 1 && request.messages[0]?.content === 'Hi') return 'Hello';
    return respond({ ...request, index: requests.push(request) - 1 });
  });
  onTestFinished(() => server.close());
  const model = (provider: Parameters<typeof server.baseUrl>[0] = 'openai-chat', settings = {}) => ({
    id: `mock-${provider}`,
    provider,
    baseUrl: server.baseUrl(provider),
    ...settings,
  });
  return { server, requests, model };
}

export async function planOf(suite: TestSuite): Promise<Plan> {
  const { scenarios, strategies = ['full'] } = suite;
  const document = documentOf({ scenarios, strategies }, 'suite');
  const loaded = await Promise.all(
    scenarios.map((_, at) => loadScenarioEntry(document, ['scenarios', at], '.')),
  );
  const resolved = await Promise.all(
    strategies.map((_, at) => resolveStrategyEntry(document, ['strategies', at], '.')),
  );
  const models = (suite.models ?? []).map(resolveModel);
  return {
    scenarios: loaded.flatMap((each) => each.scenarios),
    strategies: resolved.flat(),
    models,
    namedModels: models,
    judge: suite.judge ? resolveModel(suite.judge) : undefined,
    repeats: suite.repeats ?? 1,
    replyTokens: 150,
    turnGapSeconds: suite.turnGapSeconds ?? 30,
    fixtures: suite.fixtures ?? join(scratchFolder(), 'fixtures'),
  };
}

export async function playSuite(suite: TestSuite, options: Partial<PlayOptions> = {}) {
  const { conversations } = await play(await planOf(suite), { mode: 'dry-run', env: {}, ...options });
  return conversations;
}

export const record = (suite: TestSuite, options: Partial<PlayOptions> = {}) =>
  playSuite(suite, { mode: 'record', ...options });

export const replay = (suite: TestSuite) => playSuite(suite, { mode: 'replay' });
