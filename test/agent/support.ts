import { fileURLToPath } from 'node:url';
import type { Conversation } from '../../harness/results/results.ts';

export const sdkAgent = (options = {}, entry = {}) => ({
  use: 'agent',
  command: [process.execPath, fileURLToPath(new URL('agents/sdk-agent.mjs', import.meta.url))],
  options,
  ...entry,
});

const PRELUDE = `
const { env } = process;
const system = { role: 'system', content: env.CTXBENCH_SYSTEM };
const user = (content) => ({ role: 'user', content });
const history = [];
const post = (body, headers) => fetch(env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + env.OPENAI_API_KEY, ...headers },
  body: JSON.stringify({ model: env.CTXBENCH_MODEL, ...body }),
});
async function ask(messages, body, headers) {
  const response = await post({ messages, ...body }, headers);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).choices[0].message.content;
}
const remember = (content) => (history.push({ role: 'assistant', content }), content);
const chat = async (...more) => remember(await ask([system, ...history], ...more));
const transcript = (messages) => messages.map(({ role, content }) => role + ': ' + content).join('\\n');
const state = {};`;

/** An agent whose turn is the body of an async function of `question`, which is already in `history`. */
export function inlineAgent(turn: string, entry = {}, before = '') {
  const program = `${PRELUDE}
${before}
for await (const line of (await import('node:readline')).createInterface({ input: process.stdin })) {
  const { user: question } = JSON.parse(line);
  history.push(user(question));
  console.log(JSON.stringify({ reply: await (async () => { ${turn} })() }));
}`;
  return { use: 'agent', command: [process.execPath, '--input-type=module', '--eval', program], ...entry };
}

export const colour = {
  name: 'colour',
  system: 'Answer briefly.',
  turns: [
    { user: 'Green is the colour I like best.', id: 'colour' },
    { user: 'I work night shifts.' },
    { user: 'My dog is called Biscuit.' },
    { user: 'Which colour do I like best?', expect: 'green', evidence: ['colour'] },
  ],
};

export const scripted = {
  ...colour,
  turns: colour.turns.map((turn) => (turn.expect ? turn : { ...turn, assistant: 'Noted.' })),
};

export const oneTurn = { name: 'one', system: 'Answer briefly.', turns: [{ user: 'Hello there.' }] };

export const kinds = ({ findings }: Conversation) => findings.map(({ kind }) => kind).sort();
export const purposes = ({ calls }: Conversation) => calls.map(({ turn, purpose }) => `${turn} ${purpose}`);
export const errorOf = ({ outcome }: Conversation) =>
  outcome.kind === 'error' ? outcome.message : outcome.kind;
