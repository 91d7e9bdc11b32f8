import { type CacheShares, PromptCache } from '../cost/prompt-cache.ts';
import type { Message } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { CacheSetting } from '../providers/model.ts';
import { type Ledger, type LedgerEntry, textKey } from './ledger.ts';

/** Sums over the messages of a request. */
interface Totals {
  readonly tokens: number;
  readonly userMessages: number;
  /** The tool results that are blanked, and the tokens that clearing freed. */
  readonly clearedResults: number;
  readonly clearedTokens: number;
}

function plus(totals: Totals, { message, tokens, edits }: LedgerEntry): Totals {
  const original = message.meta?.cleared ? edits : undefined;
  return {
    tokens: totals.tokens + tokens,
    userMessages: totals.userMessages + Number(message.role === 'user'),
    clearedResults: totals.clearedResults + Number(original?.message.role === 'tool'),
    clearedTokens: totals.clearedTokens + (original ? original.tokens - tokens : 0),
  };
}

/** A request, described by how it differs from the lane's last one. */
export interface Measured extends Totals {
  readonly messages: readonly Message[];
  readonly shared: number;
  readonly came: readonly LedgerEntry[];
  readonly went: readonly LedgerEntry[];
  /** The first message of the last request that the provider does not get again in its place. */
  readonly broke: LedgerEntry | undefined;
  readonly toolTokens: number;
  /** With the tools'. */
  readonly tokens: number;
  /** The tokens of the tools and the leading system messages. */
  readonly preambleTokens: number;
  readonly cache: CacheShares;
}

export interface Passage {
  readonly toolTokens: number;
  /** Seconds. */
  readonly now: number;
  /** Whether the request becomes the lane's last one and writes its cache. */
  readonly advance: boolean;
}

/** A cache goes by what is sent, so a copy with another id or `meta` is the same message to it. */
const sendsSame = (a: LedgerEntry, b: LedgerEntry | undefined): boolean =>
  a === b ||
  (a.tokens === b?.tokens &&
    textKey(a.message) === textKey(b.message) &&
    JSON.stringify(a.message.native) === JSON.stringify(b.message.native));

/** A sequence of requests to one model. Each costs work only for the part that changed. */
export class RequestLane {
  readonly #ledger: Ledger;
  readonly #cache: PromptCache;
  readonly #entries: LedgerEntry[] = [];
  /** Running totals before each message of the last request, and after its end. */
  readonly #totals: Totals[] = [{ tokens: 0, userMessages: 0, clearedResults: 0, clearedTokens: 0 }];
  #messages: readonly Message[] = [];

  constructor(ledger: Ledger, cache: CacheSetting | false) {
    this.#ledger = ledger;
    this.#cache = new PromptCache(cache);
  }

  /** How many leading messages are those of the last request. */
  shared(messages: readonly Message[]): number {
    return sharedPrefix(this.#messages, messages);
  }

  pass(messages: readonly Message[], { toolTokens, now, advance }: Passage): Measured {
    const shared = this.shared(messages);
    const came = messages.slice(shared).map((message) => this.#ledger.of(message));
    const went = this.#entries.slice(shared);
    const differs = came.findIndex((entry, at) => !sendsSame(entry, went[at]));
    const resent = shared + (differs === -1 ? came.length : differs);
    const broke = this.#entries[resent];
    const sharedTokens = toolTokens + (this.#totals[resent] as Totals).tokens;
    let totals = this.#totals[shared] as Totals;
    if (advance) {
      this.#messages = messages;
      this.#entries.length = shared;
      this.#totals.length = shared + 1;
    }
    for (const entry of came) {
      totals = plus(totals, entry);
      if (!advance) continue;
      this.#entries.push(entry);
      this.#totals.push(totals);
    }
    const tokens = totals.tokens + toolTokens;

    let [preamble, preambleTokens, ownPreamble] = [0, toolTokens, true];
    for (; messages[preamble]?.role === 'system'; preamble++) {
      const entry = this.#ledger.of(messages[preamble] as Message);
      // A summary in a system message follows the breakpoint; it is not part of what stays warm.
      if (preamble > 0 && entry.origin !== 'script') break;
      preambleTokens += entry.tokens;
      ownPreamble &&= entry.origin === 'script';
    }
    const sizes = { length: messages.length, tokens, shared: resent, sharedTokens };
    const cache = this.#cache.use({ ...sizes, preamble, preambleTokens, ownPreamble }, now, advance);
    const { userMessages, clearedResults, clearedTokens } = totals;
    return {
      messages,
      shared,
      came,
      went,
      broke,
      toolTokens,
      tokens,
      userMessages,
      clearedResults,
      clearedTokens,
      preambleTokens,
      cache,
    };
  }
}
