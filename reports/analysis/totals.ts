import type { Brief, Call, Conversation, Results } from '../../harness/results/results.ts';
import { Usage } from './usage.ts';

/** All that the figures, gates and baselines need of a conversation's entries, calls and turns. */
export interface Totals {
  /** What production would send and pay, so without the calls made for asides. */
  readonly usage: Usage;
  readonly asides: Usage;
  /** Of the requests that a log gives its own cost for. Missing if there is none. */
  readonly logged: { readonly usage: Usage; readonly costUsd: number } | undefined;
  /** The models of the calls that have no price. */
  readonly unpriced: readonly string[];
  /** Of the turns, and of the requests, that were timed. */
  readonly latenciesMs: readonly number[];
  readonly firstTokensMs: readonly number[];
  /** Outside the asides: the requests for a reply, the `fixedTokens` of the first, and all that was written. */
  readonly requests: number;
  readonly promptTokens: number | undefined;
  readonly writtenTokens: number;
  readonly entries: number;
  readonly calls: number;
  /** How many numbers the requests are stored in. */
  readonly ranges: number;
}

/** The files that have a part for each conversation, which takes its entries or calls to write. */
export type PartName = 'results' | 'probes' | 'calls' | 'junit' | 'transcript';

/** A conversation of a large run, whose entries, calls and turns are not in memory. */
export interface StoredConversation extends Brief {
  readonly totals: Totals;
  readonly part: (name: PartName) => Uint8Array;
  /** Reads the rest back. */
  readonly open: () => Conversation;
}

export type AnyConversation = Conversation | StoredConversation;
export type AnyResults = Results<AnyConversation>;

export const wholeConversation = (conversation: AnyConversation): Conversation =>
  'open' in conversation ? conversation.open() : conversation;

function addUp({ model, entries, calls, turns }: Conversation): Totals {
  const [usage, asides, logged] = [new Usage(), new Usage(), new Usage()];
  const unpriced = new Set<string>();
  const firstTokensMs: number[] = [];
  let [requests, writtenTokens, ranges] = [0, 0, 0];
  let loggedCostUsd: number | undefined;
  let first: Call | undefined;
  for (const call of calls) {
    (call.aside ? asides : usage).add(call);
    ranges += call.request.add.length;
    if (call.inputTokens !== undefined && call.costUsd === undefined) unpriced.add(call.model ?? model);
    if (call.purpose === 'reply' && call.firstTokenMs !== undefined) firstTokensMs.push(call.firstTokenMs);
    if (call.aside) continue;
    if (call.loggedCostUsd !== undefined) {
      logged.add(call);
      loggedCostUsd = (loggedCostUsd ?? 0) + call.loggedCostUsd;
    }
    if (call.purpose !== 'judge') writtenTokens += call.outputTokens ?? 0;
    if (call.purpose !== 'reply') continue;
    requests++;
    first ??= call;
  }
  return {
    usage,
    asides,
    logged: loggedCostUsd === undefined ? undefined : { usage: logged, costUsd: loggedCostUsd },
    unpriced: [...unpriced],
    latenciesMs: turns.map(({ latencyMs }) => latencyMs).filter((ms) => ms !== undefined),
    firstTokensMs,
    requests,
    promptTokens: first?.fixedTokens,
    writtenTokens,
    entries: entries.length,
    calls: calls.length,
    ranges,
  };
}

const known = new WeakMap<Conversation, Totals>();

export const totalsOf = (conversation: AnyConversation): Totals =>
  'totals' in conversation ? conversation.totals : known.getOrInsertComputed(conversation, addUp);

export const usageOf = (conversations: readonly AnyConversation[]): Usage =>
  Usage.sum(conversations.map((each) => totalsOf(each).usage));

export const asideUsageOf = (conversations: readonly AnyConversation[]): Usage =>
  Usage.sum(conversations.map((each) => totalsOf(each).asides));
