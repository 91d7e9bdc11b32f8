import { calibrated, UNCALIBRATED, withFigure } from '../cost/token-scale.ts';
import { ConversationError } from '../errors/errors.ts';
import type { Message, MessageDraft } from '../messages/message.ts';
import type { ServerContext } from '../messages/server-context.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { Reply } from '../providers/provider.ts';
import type { StrategyOutput } from '../strategy/strategy.ts';
import { type Change, changeOf, differs, fires } from './change.ts';
import type { DraftFacts, LedgerEntry } from './ledger.ts';
import { checkNewMessages, checkRequest, type Fault } from './request-checks.ts';
import { type Host, runStrategy } from './run-strategy.ts';
import { type ServerView, serverView } from './server-view.ts';
import { authorshipOf, checkSummaries, gaveText, type SideCall } from './summary-checks.ts';
import { releaseThinking } from './thinking.ts';
import { factsOf, type LastRequest, nextInput, type Thread, weightOf } from './thread.ts';

/** A request that is ready to send. The thread does not move on to it until `commit`. */
export interface Request
  extends Pick<LastRequest, 'messages' | 'tokens' | 'weight' | 'stripped' | 'untouched' | 'taskShown'> {
  readonly server: ServerContext | undefined;
  /** The size of the input with the tools, if the strategy acted on it. */
  readonly firedAtTokens: number | undefined;
  readonly faults: readonly Fault[];
  /** How long a user waits for the strategy's model calls. */
  readonly waitMs: number;
  /** The strategy's own compute; missing for an agent, whose code is not seen. */
  readonly strategyMs: number | undefined;
}

export interface Committed extends ServerView {
  /** Our estimate of the input that is billed, before any correction by the provider's figures. */
  readonly estimate: number;
}

const NONE: ReadonlySet<string> = new Set();

/** Either form of a strategy's output as the longer one. The messages themselves are not checked here. */
export function outputParts(output: StrategyOutput): Exclude<StrategyOutput, readonly unknown[]> {
  if (Array.isArray(output)) return { messages: output };
  if (typeof output === 'object' && output && 'messages' in output && Array.isArray(output.messages))
    return output;
  const returned = output === undefined ? 'nothing' : (JSON.stringify(output) ?? typeof output).slice(0, 80);
  throw new ConversationError(
    'strategy',
    `the strategy returned ${returned}. Return the array of messages to send.`,
  );
}

function factsOfDrafts(thread: Thread, calls: readonly SideCall[]): DraftFacts {
  const answered = calls.filter(gaveText);
  const answers = answered.map(({ text }) => text.trim());
  return { ...factsOf(thread, 'strategy'), authorship: authorshipOf(answered), answers };
}

/** What a strategy returned, as messages of the conversation. */
function identify(
  thread: Thread,
  input: readonly Message[],
  output: readonly MessageDraft[],
  calls: readonly SideCall[],
): readonly Message[] {
  const shared = sharedPrefix<MessageDraft>(input, output);
  if (shared === input.length && shared === output.length) return input;
  const { ledger } = thread.shared;
  let facts: DraftFacts | undefined;
  const messages = [...output] as Message[];
  for (let at = shared; at < output.length; at++) {
    const draft = output[at] as MessageDraft;
    if (ledger.find(draft)) continue;
    facts ??= factsOfDrafts(thread, calls);
    messages[at] = ledger.identify(draft, at, { ...facts, given: input[at] }).message;
  }
  return messages;
}

/** A new summary stands for the messages that left when it came. */
function noteCovered({ before, after }: Change, made: readonly LedgerEntry[]): void {
  const summaries = made.filter(
    ({ authorship, edits, message, covers }) =>
      !covers && (authorship || (edits === undefined && message.meta?.summary)),
  );
  if (summaries.length === 0) return;
  const stayed = new Set(
    after.flatMap(({ index, authorship, edits }) => [index, authorship ? index : edits]),
  );
  const left = before.map(({ index }) => index).filter((index) => !stayed.has(index));
  for (const entry of summaries) if (entry.authorship || left.length > 0) entry.covers = left;
}

/**
 * Judges a request that a function or an agent has put together. `made` are the entries that are new in it, and
 * `calls` the model calls that wrote them or failed to.
 */
export function review(
  thread: Thread,
  change: Change,
  made: readonly LedgerEntry[],
  calls: readonly SideCall[],
): Omit<Request, 'server' | 'waitMs' | 'strategyMs'> {
  noteCovered(change, made);
  const { faults, taskShown } = checkSummaries(thread, change, calls);
  return {
    messages: change.messages,
    tokens: change.tokens,
    weight: change.weight,
    stripped: thread.last?.stripped ?? NONE,
    untouched: (thread.last?.untouched ?? true) && !differs(change),
    taskShown,
    firedAtTokens: fires(thread, change) ? change.inputTokens + thread.toolTokens : undefined,
    faults: [...checkNewMessages(thread, made), ...faults, ...checkRequest(thread, change)],
  };
}

/** Runs the strategy for the thread's next request. */
export async function prepare(host: Host, thread: Thread): Promise<Request> {
  const { entries } = thread.shared.ledger;
  const input = nextInput(thread);
  const { output, calls, faults: reported, waitMs, strategyMs } = await runStrategy(host, thread, input);
  const { messages: drafts, server } = outputParts(output);

  const firstNew = entries.length;
  const change = changeOf(thread, input, identify(thread, input, drafts, calls));
  const reviewed = review(thread, change, entries.slice(firstNew), calls);
  const { messages, tokens, weight, stripped } =
    (differs(change) && releaseThinking(thread, change)) || reviewed;

  const faults = reported.concat(reviewed.faults);
  const [size, budget] = [tokens + thread.toolTokens, host.strategy.maxTokens];
  if (budget !== undefined && size > budget) {
    const detail = `the request holds ${size} tokens, and does not fit the budget of ${budget}`;
    faults.push({ kind: 'over-budget', detail });
  }
  const { untouched, taskShown, firedAtTokens } = reviewed;
  return {
    messages,
    tokens,
    weight,
    stripped,
    untouched,
    taskShown,
    firedAtTokens,
    faults,
    server,
    waitMs,
    strategyMs,
  };
}

/**
 * Moves the thread on to a request that has gone out, and gives what the model saw of it. Without a `reply`, the
 * server's edits and the size are worked out here. The reply itself joins the history through `append`.
 */
export function commit(thread: Thread, request: Request, reply?: Reply, replyId?: string): Committed {
  const { messages, tokens, weight, stripped, taskShown, server } = request;
  const { scale } = thread.shared;
  const view = serverView(thread, messages, server, reply, replyId ?? '');
  const seenWeight = view.messages === messages ? weight : weightOf(thread, view.messages);
  const estimate = scale.overhead(thread.toolTokens) + scale.factor(replyId) * seenWeight;
  const known = thread.last?.calibration ?? UNCALIBRATED;
  const reported = reply?.usage?.input;
  const inputTokens = reported ?? Math.round(calibrated(known, estimate));
  const calibration =
    reported === undefined || view.compaction ? known : withFigure(known, estimate, reported);
  const untouched = request.untouched && !server;
  thread.last = {
    messages,
    tokens,
    weight,
    inputTokens,
    calibration,
    at: thread.now,
    stripped,
    untouched,
    taskShown,
  };
  thread.fresh = [];
  return { messages: view.messages, cleared: view.cleared, compaction: view.compaction, estimate };
}
