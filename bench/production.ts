// Times prepareRequest on a history of 200,000 tokens against JSON.stringify of the same request.
// An argument keeps only the rows whose name holds it.
import type { MessageDraft } from '../harness/messages/message.ts';
import { PROVIDERS } from '../harness/providers/providers.ts';
import { resolveModel } from '../harness/providers/resolve-model.ts';
import { createCounter } from '../harness/tokens/counter.ts';
import { createContext } from '../strategies/index.ts';
import { rounded } from './measure.ts';
import { text } from './workload.ts';

const HISTORY_TOKENS = 200_000;
const REQUESTS = 150;
/** In characters. The short ones make a history of about 4,000 messages. */
const RESULT_LENGTH = { long: 3000, short: 150 };
const MODELS = [
  { id: 'claude-sonnet-5-5', provider: 'anthropic' },
  { id: 'gpt-5.6-terra', provider: 'openai' },
  { id: 'gpt-5.6-terra', provider: 'openai-chat' },
  { id: 'gemini-3.8-flash', provider: 'gemini' },
] as const;
const ENTRIES = [
  { use: 'full' },
  { use: 'working-set', historyTokens: 80_000 },
  { use: 'mask-tool-results' },
  { use: 'token-window', maxTokens: 80_000, trimTo: 60_000 },
];

/** One step of an agent: a call and its result, with a question before every twentieth. */
function step(at: number, length: number): MessageDraft[] {
  const call = { id: `call_${at}`, name: 'read', input: { path: `src/file-${at}.ts` } };
  return [
    ...(at % 20 ? [] : [{ role: 'user', content: text(`question ${at}`) } as const]),
    { role: 'assistant', content: text(`reply ${at}`, 100), toolCalls: [call] },
    { role: 'tool', content: text(`result ${at}`, length), toolCallId: call.id, toolName: call.name },
  ];
}

/** A history, and where each request to be timed ends in it. */
function historyOf(resultLength: number) {
  const countTokens = createCounter();
  const history: MessageDraft[] = [{ role: 'system', content: text('prompt', 8000) }];
  const ends: number[] = [];
  for (let at = 0; ends.length <= REQUESTS; at++) {
    history.push(...step(at, resultLength));
    if (countTokens(history) >= HISTORY_TOKENS) ends.push(history.length);
  }
  return { history, ends };
}

/** The SDK's argument for each request. They share their messages, as those of a running agent do. */
function requestsFor(spec, { history, ends }): object[] {
  const model = resolveModel({ ...spec, cache: false });
  const { wire } = PROVIDERS[model.provider];
  const items = history.map(wire.item);
  const bodyTo = (end: number) =>
    wire.body({ settings: { model: model.id }, items: items.slice(0, end) }, model);
  const { systemInstruction, prompt_cache_options: _, ...whole } = bodyTo(history.length);
  const field = ['messages', 'input', 'contents'].find((name) => whole[name]);
  const config = systemInstruction && { config: { systemInstruction } };
  return ends.map((end) => ({
    ...whole,
    ...config,
    [field]: whole[field].slice(0, bodyTo(end)[field].length),
  }));
}

/** CPU time, so that other work on the machine does not count. */
async function cpuMs(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const rows = {};
const cases = Object.keys(RESULT_LENGTH).flatMap((results) => MODELS.map((model) => ({ results, model })));
for (const { results, model } of cases) {
  const requests = requestsFor(model, historyOf(RESULT_LENGTH[results]));
  for (const entry of ENTRIES) {
    for (const objects of ['kept', 'parsed']) {
      const name = `${results} results, ${model.provider}, ${entry.use}, ${objects} objects`;
      if (!name.includes(process.argv[2] ?? '')) continue;
      const context = createContext(entry, { model });
      let [prepareMs, stringifyMs] = [0, 0];
      for (const [at, request] of requests.entries()) {
        const params = objects === 'kept' ? request : JSON.parse(JSON.stringify(request));
        const ms = await cpuMs(() => context.prepareRequest(params, { now: at * 5000 }));
        if (at === 0) continue;
        prepareMs += ms;
        stringifyMs += await cpuMs(() => JSON.stringify(params));
      }
      rows[name] = {
        'prepareRequest ms': rounded(prepareMs / REQUESTS),
        'JSON.stringify ms': rounded(stringifyMs / REQUESTS),
        ratio: rounded(prepareMs / stringifyMs),
      };
    }
  }
}
console.table(rows);
