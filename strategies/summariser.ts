import { hash } from 'node:crypto';
import type { JsonObject, Message, MessageDraft } from '../harness/messages/message.ts';
import { modelSpecSchema } from '../harness/providers/model-spec.ts';
import type { ModelCall, StrategyEnv } from '../harness/strategy/strategy.ts';
import { characterStart } from './text.ts';
import { isSummary } from './turns.ts';

/** The most calls for one summary. Text that would need more loses the middle of its longest messages. */
const MAX_PIECES = 8;
/** The share of a window that a piece's request may fill, since the provider's count can be above ours. */
const USABLE_SHARE = 0.75;
/** In characters. A message cut shorter would say nothing. */
const MIN_ENTRY = 200;
/** In messages: about 32 requests. */
const MAX_RETRY_WAIT = 64;
const GAP = ' [...] ';
const EARLIER = 'Earlier summary: ';

export const summariserOption = modelSpecSchema
  .optional()
  .describe(
    "The model that writes the summary: an id, settings or a suite model's name. Default: the conversation's.",
  );

function entryOf(message: Message): string {
  if (isSummary(message)) return EARLIER + message.content;
  if (message.role === 'tool') return `Result of ${message.toolName ?? 'the tool'}: ${message.content}`;
  const speaker = message.role === 'user' ? 'User' : 'Assistant';
  const calls = (message.toolCalls ?? []).map(
    ({ name, input }) => `Assistant called ${name} with ${JSON.stringify(input)}`,
  );
  return (message.content === '' ? calls : [`${speaker}: ${message.content}`, ...calls]).join('\n');
}

/** Messages as texts. Unlike the messages themselves, these are valid on any provider without their tools. */
export const transcriptOf = (messages: readonly Message[]): string[] => messages.map(entryOf);

/** Part of each built-in instruction. A value without its subject, such as a bare "done", misleads the next reply. */
export const KEEP_VALUES =
  'Keep names, numbers, dates and ids exact, each beside the thing that it belongs to.';

/** A length to ask for that fits the cap. Ids, and words in many languages, take about three tokens. */
export const wordsFor = (maxOutputTokens: number): number => Math.ceil(maxOutputTokens / 3);

/** Follows the conversation. Asked simply for notes, a small model copies a long run of tool calls word for word. */
export const closingQuestion = (maxOutputTokens: number): string =>
  'What must be remembered from this conversation? Answer in its language and in your own words, ' +
  `in one paragraph of at most ${wordsFor(maxOutputTokens)} words. ` +
  'Give any rules first, then the facts with their exact names, numbers and ids.';

export interface SummaryJob extends Omit<ModelCall, 'messages'> {
  /** The system prompt of the call. */
  readonly instruction: string;
  readonly entries: readonly string[];
  /** Makes the user message from the entries' text, or from one piece of it. */
  readonly frame: (text: string) => string;
  readonly maxOutputTokens: number;
}

function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(Math.max(0, length - GAP.length - 1) / 2);
  const tail = text.slice(characterStart(text, text.length - half));
  return text.slice(0, characterStart(text, half)) + GAP + tail;
}

/** The entries in about `length` characters. The longest give way first, so short instructions stay whole. */
function shortened(entries: readonly string[], length: number): string {
  const sizes = entries.map((entry) => entry.length + 1).sort((a, b) => a - b);
  let left = length;
  let share = length;
  for (const [at, size] of sizes.entries()) {
    share = left / (sizes.length - at);
    if (size > share) break;
    left -= size;
  }
  return withoutMiddle(
    entries.map((entry) => withoutMiddle(entry, Math.max(share - 1, MIN_ENTRY))).join('\n'),
    length,
  );
}

/** `text` in pieces of at most `room` tokens, cut between words where there are any. */
function split(text: string, length: number, room: number, { countTokens }: StrategyEnv): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest !== '';) {
    let end = length;
    while (end > 2 && countTokens(rest.slice(0, end)) > room) end = Math.floor(end * 0.9);
    const space = end < rest.length ? rest.lastIndexOf(' ', end) : -1;
    end = space > end * 0.9 ? space : characterStart(rest, end) || end;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return pieces;
}

/** The entries as one text, which is counted only if a window needs that, and then once. */
interface Whole {
  readonly text: string;
  tokens(): number;
}

function wholeOf(entries: readonly string[], env: StrategyEnv): Whole {
  const text = entries.join('\n');
  let tokens: number | undefined;
  return { text, tokens: () => (tokens ??= env.countTokens(text)) };
}

/** The entries in at most `MAX_PIECES` pieces, shortened as far as that takes. */
function piecesOf(entries: readonly string[], whole: Whole, room: number, env: StrategyEnv): string[] {
  const length = Math.ceil((whole.text.length * room) / whole.tokens());
  let pieces = split(shortened(entries, length * MAX_PIECES), length, room, env);
  for (let total = length * MAX_PIECES; pieces.length > MAX_PIECES && total > 1;) {
    total *= 0.85;
    pieces = split(shortened(entries, total), length, room, env);
  }
  return pieces;
}

/** Summarises in one call if that fits `window`, and else piece by piece, each after the summary so far. */
async function summariseWithin(
  window: number,
  { instruction, entries, frame, ...call }: SummaryJob,
  whole: Whole,
  env: StrategyEnv,
): Promise<string | undefined> {
  const overhead = env.countTokens(requestOf(instruction, frame('')));
  // Both the summary so far and the reply need room. A summary seldom fills its cap, hence the floor.
  const room = Math.max(window * USABLE_SHARE - overhead - 2 * call.maxOutputTokens, window / 4);
  const fits = window === Number.POSITIVE_INFINITY || overhead + whole.tokens() <= window;
  let summary: string | undefined;
  for (const piece of fits ? [whole.text] : piecesOf(entries, whole, room, env)) {
    const text = summary === undefined ? piece : `${EARLIER}${summary}\n${piece}`;
    summary = (await env.callModel({ ...call, messages: requestOf(instruction, frame(text)) })).text.trim();
    if (summary === '') return undefined;
  }
  return summary;
}

function requestOf(instruction: string, content: string): MessageDraft[] {
  const request: MessageDraft = { role: 'user', content };
  return instruction === '' ? [request] : [{ role: 'system', content: instruction }, request];
}

/**
 * The summary, or nothing if a call failed, was refused or came back empty; the driver reports each. A text that
 * the output cap ended is used, as 10xGraph and KeGAL use it.
 */
export async function askSummariser(env: StrategyEnv, job: SummaryJob): Promise<string | undefined> {
  const stated = env.contextWindowOf(job.model) ?? Number.POSITIVE_INFINITY;
  const whole = wholeOf(job.entries, env);
  function* windows(): Generator<number> {
    yield stated;
    // An overflow shows that the window is smaller than stated, but not by how much.
    const size = env.countTokens(requestOf(job.instruction, job.frame(whole.text)));
    for (const part of [2, 8, 32]) yield Math.min(stated, size) / part;
  }
  for (const window of windows()) {
    try {
      return await summariseWithin(window, job, whole, env);
    } catch (error) {
      if ((error as { reason?: string }).reason !== 'overflow') break;
    }
  }
  return undefined;
}

/**
 * Notes `state` on one of the messages that the next summary will replace. There it follows the conversation
 * into forks and saved state, is never sent, and ends when a summary succeeds.
 */
export const withState = (messages: readonly Message[], bearer: Message, state: JsonObject): Message[] =>
  messages.map((message) =>
    message === bearer ? Object.freeze({ ...message, meta: { ...message.meta, ...state } }) : message,
  );

/** The newest value that `withState` noted under `key`. */
export const stateOf = <State>(messages: readonly Message[], key: string): State | undefined =>
  messages.findLast(({ meta }) => meta?.[key] !== undefined)?.meta?.[key] as State | undefined;

/** After a summary that came to nothing: how many messages to wait, and the history's length when that is over. */
type Retry = { readonly wait: number; readonly at: number };

export const isWaitingToRetry = (messages: readonly Message[], { history }: StrategyEnv): boolean =>
  history.length < (stateOf<Retry>(messages, 'retry')?.at ?? 0);

/** The first retry comes with the next request. Each wait after that is twice as long, up to a limit. */
export function withRetry(
  messages: readonly Message[],
  bearer: Message,
  { history }: StrategyEnv,
): Message[] {
  const wait = Math.min(2 * (stateOf<Retry>(messages, 'retry')?.wait ?? 1), MAX_RETRY_WAIT);
  return withState(messages, bearer, { retry: { wait, at: history.length + wait } });
}

/** A summary that replaces messages up to `last`. Its id is the same on every run and every fork. */
export function summaryMessage(
  role: 'user' | 'assistant',
  content: string,
  last: Message,
  state?: JsonObject,
): Message {
  const id = `summary-${hash('sha256', `${last.id}\n${content}`, 'hex').slice(0, 12)}`;
  return Object.freeze({ id, role, content, meta: Object.freeze({ summary: true, ...state }) });
}
