// The modelled prompt cache against what a llama-server reports. The argument is its base URL.
import { loadSuite } from '../cli/suite/load-suite.ts';
import { play } from '../harness/run/play.ts';
import { readBuiltIn } from '../scenarios/built-ins.ts';
import { rounded } from './measure.ts';
import { scratch } from './workload.ts';

const baseUrl = process.argv[2];
if (!baseUrl) throw new Error('Give the base URL of a llama-server with one slot and --cache-ram 0.');

const { system, turns } = readBuiltIn('moving-house');
const { plan } = await loadSuite(
  {
    models: [
      { id: 'local', baseUrl, maxOutputTokens: 40, params: { temperature: 0 }, cache: { minTokens: 0 } },
    ],
    scenarios: [
      {
        name: 'live',
        system,
        turns: turns.slice(0, 12).map(({ messages }) => ({ user: messages[0].content })),
      },
    ],
    strategies: [
      { use: 'window', maxUserTurns: 3 },
      { use: 'token-window', maxTokens: 250, trimTo: 120 },
    ],
  },
  { needsModels: true },
);

const rows = [];
for (const strategy of plan.strategies) {
  // Alone and in a folder of its own, so that the server sees exactly this conversation's requests.
  const alone = { ...plan, strategies: [strategy], fixtures: scratch('cache') };
  const [{ calls }] = (await play(alone, { mode: 'record', env: {} })).conversations;
  const total = (read) => calls.reduce((sum, call) => sum + read(call), 0);
  const share = (read) => rounded((100 * total(read)) / total((call) => call.inputTokens), 1);
  rows.push({
    strategy: strategy.name,
    input: total((call) => call.inputTokens),
    'reported %': share((call) => call.cachedTokens),
    'modelled %': share((call) => call.modelledCachedTokens),
    // Unlike a hosted cache, the server also keeps the reply that it has just written.
    'with last reply %': share((call) => {
      const before = calls[calls.indexOf(call) - 1];
      return (
        call.modelledCachedTokens + (before && call.brokePrefixAt === undefined ? before.outputTokens : 0)
      );
    }),
  });
}
console.table(rows);
