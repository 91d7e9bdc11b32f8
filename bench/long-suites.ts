// The suites of long.ts. Their inputs are plain chat messages and YAML, which every version of ctxbench reads.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { dump } from 'js-yaml';
import { loadSuite } from '../cli/suite/load-suite.ts';
import { replaceFile } from '../harness/files/replace-file.ts';
import { seededRandom } from '../harness/random/seeded.ts';
import { scriptOf } from '../harness/scenario/scenario.ts';
import { SAMPLES } from './samples.ts';
import { text } from './workload.ts';

const MODEL = 'claude-sonnet-4-5';
const LOGS = 18;
const HISTORIES = 500;

const range = (length: number) => Array.from({ length }, (_, at) => at);

function writeSuite(folder: string, scenario: object, strategies: object[]) {
  writeFileSync(join(folder, 'ctxbench.yaml'), dump({ models: [MODEL], scenarios: [scenario], strategies }));
}

const chatMessage = ({ role, content, toolCalls, toolCallId }) => ({
  role,
  content,
  tool_call_id: toolCallId,
  tool_calls: toolCalls?.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  })),
});

/** The longest logs of a folder, each whole, whatever it compacted. */
async function realLogs(folder: string) {
  const scenarios = [{ from: 'transcript', file: resolve(folder) }];
  const { plan } = await loadSuite({ scenarios }, { needsModels: false });
  const logs = new Map<string, object[]>();
  for (const scenario of plan.scenarios) {
    const [file] = scenario.name.split('#');
    const earlier = logs.get(file) ?? [];
    const messages = scriptOf(scenario).filter(({ role }) => role !== 'system' || earlier.length === 0);
    logs.set(file, [...earlier, ...messages.map(chatMessage)]);
  }
  return [...logs.values()].sort((a, b) => b.length - a.length).slice(0, LOGS);
}

/** One turn of tool rounds. Each result names a file, which the call five rounds later opens. */
function agentTurn(seed: string, rounds: number, resultLength: number) {
  const path = (round: number) => `src/${seed}/part_${round}.ts`;
  const steps = range(rounds).flatMap((round) => [
    chatMessage({
      role: 'assistant',
      content: '',
      toolCalls: [{ id: `call_${round}`, name: 'open', input: { path: path(Math.max(0, round - 5)) } }],
    }),
    {
      role: 'tool',
      tool_call_id: `call_${round}`,
      content: `${text(`${seed} ${round}`, resultLength)} See ${path(round)}`,
    },
  ]);
  return [{ role: 'user', content: text(seed) }, ...steps, { role: 'assistant', content: 'Done.' }];
}

function writeChats(folder: string, chats: object[][], strategies: object[], probes?: 'auto') {
  replaceFile(
    join(folder, 'chats.jsonl'),
    chats.map((messages, at) => `${JSON.stringify({ id: `chat-${at}`, messages })}\n`),
  );
  writeSuite(folder, { from: 'transcript', file: 'chats.jsonl', ...(probes && { probes }) }, strategies);
}

const window = (maxTokens: number, trimTo = maxTokens / 2) => ({
  use: 'token-window',
  name: `window ${maxTokens} to ${trimTo}`,
  maxTokens,
  trimTo,
});

/** With the control, these make 11. */
const MIXED = [
  { use: 'window', maxUserTurns: 3 },
  { use: 'last-messages', maxMessages: 100 },
  window(32_000, 32_000),
  window(40_000),
  window(100_000),
  { use: 'clear-tool-results' },
  { use: 'clear-tool-results', name: 'blank', trigger: { toolUses: 0 }, keep: { toolUses: 1 } },
  { use: 'summary', maxMessages: null, tokenBudget: 60_000 },
  { use: 'compact', contextWindow: 100_000 },
  { use: 'retrieve', maxTokens: 40_000 },
];

/** With the control, these make 20. */
export const TWENTY = [...MIXED, ...range(9).map((at) => window(50_000 + 15_000 * at))];

export async function agentLogs(folder: string, logs: string | undefined, strategies: object[] = MIXED) {
  const chats = logs ? await realLogs(logs) : range(LOGS).map((at) => agentTurn(`log${at}`, 200, 4000));
  writeChats(folder, chats, strategies, 'auto');
}

/** Each history draws its sessions from all of the sample's, under dates of its own, so no two messages are equal. */
export function longHistories(folder: string, sample: string | undefined, strategies: object[]) {
  const items = sample ? JSON.parse(readFileSync(sample, 'utf8')) : SAMPLES.longmemeval(480, 720);
  const sessions = items.flatMap((item) => item.haystack_sessions);
  const hasAnswer = (session) => session.some((turn) => turn.has_answer);
  const filler = sessions.filter((session) => !hasAnswer(session));
  function* chunks() {
    for (const at of range(HISTORIES)) {
      const item = items[at % items.length];
      const random = seededRandom(`history ${at}`);
      const first = Math.floor(random() * filler.length);
      const history = item.haystack_sessions.map((session, place) =>
        hasAnswer(session) ? session : filler[(first + place) % filler.length],
      );
      const dates = history.map((_, place) => {
        const time = new Date(Date.UTC(2020, 0, at + 1, 0, 20 * place)).toISOString();
        return `${time.slice(0, 10).replaceAll('-', '/')} (Mon) ${time.slice(11, 16)}`;
      });
      const made = { ...item, question_id: `q${at}`, haystack_sessions: history, haystack_dates: dates };
      yield (at === 0 ? '[' : ',') + JSON.stringify(made, null, 4);
    }
    yield ']';
  }
  replaceFile(join(folder, 'histories.json'), chunks());
  historiesSuite(folder, strategies);
}

export function historiesSuite(folder: string, strategies: object[]) {
  writeSuite(folder, { from: 'longmemeval', file: 'histories.json' }, strategies);
}

/** With the control, each pair makes 3. */
export const WITH_RETRIEVE = [window(8000, 8000), { use: 'retrieve', maxTokens: 8000 }];
export const WINDOWS_ONLY = [{ use: 'window', maxUserTurns: 10 }, window(32_000, 32_000)];

export const retrieveTurn = (folder: string, rounds: number) =>
  writeChats(folder, [agentTurn('app', rounds, 600)], [{ use: 'retrieve', maxTokens: 8000 }], 'auto');

export const windowTurn = (folder: string, rounds: number) =>
  writeChats(folder, [agentTurn('app', rounds, 600)], [{ use: 'window', maxUserTurns: 3 }]);

/** Every turn states a code, and an aside then asks for the one from halfway back. */
export function probedChat(folder: string, length: number) {
  const turns = range(length).flatMap((turn) => [
    { user: `Code ${turn} is K${70_000 + turn}. ${text(`user ${turn}`)}`, assistant: text(`reply ${turn}`) },
    { user: `What is code ${turn >> 1}?`, expect: `K${70_000 + (turn >> 1)}`, aside: true },
  ]);
  mkdirSync(join(folder, 'scenarios'), { recursive: true });
  writeFileSync(join(folder, 'scenarios/chat.yaml'), dump({ name: 'chat', turns }, { lineWidth: -1 }));
  writeSuite(folder, './scenarios/chat.yaml', [{ use: 'window', maxUserTurns: 10 }]);
}
