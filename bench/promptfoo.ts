// The same conversations replayed by ctxbench and by promptfoo, in turns, on one Node.
import { readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readResults } from '../harness/results/results-file.ts';
import { startMockServer } from '../test/support/mock-server.ts';
import { medians, replay, rounded, runNode } from './measure.ts';
import { answer, chats, recordedSuite, SYSTEM, scratch } from './workload.ts';

const SHAPES = [
  [1, 5],
  [50, 20],
  [1, 500],
];
const RUNS = 5;
/** Through promptfoo's own request cache, and through a hand-made one on its store, which is faster. */
const FORMS = ['fetchWithCache', 'hand-made keys'];
/** What promptfoo exits with when an assertion fails, as the window's does. */
const FAILED_ASSERTION = 100;

const installed = process.argv[2];
if (!installed) throw new Error('Name the folder in which promptfoo is installed.');
if (
  Object.values(networkInterfaces())
    .flat()
    .some((each) => !each?.internal)
) {
  throw new Error(
    'promptfoo tries to reach the internet. Run this in a network namespace with loopback only.',
  );
}
const home = resolve(installed, 'node_modules/promptfoo');
const { bin, version } = JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));

/** Its fastest form: one call of a custom provider plays a whole conversation from the warm cache. */
const PROVIDER = `
module.exports = class {
  constructor({ label, config }) { this.label = label; this.config = config; }
  id() { return this.label; }
  async callApi(prompt, { vars, getCache }) {
    const cache = await getCache();
    const library = this.config.form === 'fetchWithCache' && (await import(${JSON.stringify(pathToFileURL(join(home, 'dist/src/index.js')).href)}));
    const history = [];
    const tokenUsage = { prompt: 0, completion: 0, total: 0 };
    for (const content of JSON.parse(vars.turns)) {
      history.push({ role: 'user', content });
      const messages = [{ role: 'system', content: ${JSON.stringify(SYSTEM)} }, ...history.slice(-this.config.keep)];
      const body = JSON.stringify({ model: 'mock', messages });
      const ask = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
      let reply;
      if (library) reply = (await library.cache.fetchWithCache(this.config.url, ask)).data;
      else {
        const key = require('node:crypto').hash('sha256', body);
        reply = await cache.get(key);
        if (!reply) await cache.set(key, (reply = await (await fetch(this.config.url, ask)).json()));
      }
      tokenUsage.prompt += reply.usage.prompt_tokens;
      tokenUsage.completion += reply.usage.completion_tokens;
      history.push({ role: 'assistant', content: reply.choices[0].message.content });
    }
    tokenUsage.total = tokenUsage.prompt + tokenUsage.completion;
    return { output: history.at(-1).content, tokenUsage, cost: tokenUsage.total / 1e6 };
  }
};`;

async function warmPromptfoo(count: number, turns: number, form: string) {
  const server = await startMockServer(({ messages }) => answer(messages));
  const cwd = scratch('promptfoo');
  const url = `${server.baseUrl('openai-chat')}/chat/completions`;
  const provider = (label, keep) => ({ id: 'file://provider.cjs', label, config: { keep, url, form } });
  const config = {
    prompts: ['{{name}}'],
    providers: [provider('full', 2 * turns), provider('window', 5)],
    tests: chats(count, turns).map(({ name, code, said }) => ({
      vars: { name, turns: JSON.stringify(said) },
      assert: [{ type: 'contains', value: code }],
    })),
  };
  writeFileSync(join(cwd, 'provider.cjs'), PROVIDER);
  writeFileSync(join(cwd, 'promptfooconfig.json'), JSON.stringify(config));
  const env = {
    PROMPTFOO_CONFIG_DIR: join(cwd, 'home'),
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    PROMPTFOO_DISABLE_SHARING: '1',
    PROMPTFOO_DISABLE_REMOTE_GENERATION: '1',
  };
  const flags = '--no-table --no-progress-bar --no-write --no-share -o out.json -o out.csv -o out.html'.split(
    ' ',
  );
  const run = () =>
    runNode([join(home, bin.promptfoo), 'eval', ...flags], { cwd, env, exitCodes: [FAILED_ASSERTION] });
  await run();
  await server.close();
  return { run, stats: () => JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8')).results.stats };
}

const rows = [];
for (const [form, count, turns] of FORMS.flatMap((form) => SHAPES.map((shape) => [form, ...shape]))) {
  const suite = await recordedSuite(count, turns);
  const promptfoo = await warmPromptfoo(count, turns, form);
  const [ownRuns, theirRuns] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ownRuns.push(await replay(suite));
    theirRuns.push(await promptfoo.run());
  }
  const recalled = readResults(join(suite.out, 'results.json')).conversations.filter(
    ({ probes }) => probes[0].recalled,
  );
  const { successes, errors } = promptfoo.stats();
  if (errors > 0 || successes !== recalled.length)
    throw new Error(`The two disagree: ${successes} right, ${errors} errors.`);
  const [own, theirs] = [medians(ownRuns), medians(theirRuns)];
  rows.push({
    form,
    workload: `${count} x ${turns}`,
    'ctxbench s': rounded(own.seconds),
    'promptfoo s': rounded(theirs.seconds),
    'times as fast': rounded(theirs.seconds / own.seconds, 1),
    'ctxbench MiB': Math.round(own.mebibytes),
    'promptfoo MiB': Math.round(theirs.mebibytes),
  });
}
console.log(`promptfoo ${version} on Node ${process.version}, median of ${RUNS}`);
console.table(rows);
