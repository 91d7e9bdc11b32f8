import { type CacheShares, PromptCache } from '../cost/prompt-cache.ts';
import type { Message } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import type { CacheSetting } from '../providers/model.ts';
import type { Ledger, LedgerEntry } from './ledger.ts';

/** A request, described by how it differs from the lane's last one. */
export interface Measured {
  readonly messages: readonly Message[];
  readonly shared: number;
  readonly came: readonly LedgerEntry[];
  readonly went: readonly LedgerEntry[];
  readonly toolTokens: number;
  /** With the tools'. */
  readonly tokens: number;
  readonly userMessages: number;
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

/** A sequence of requests to one model. Each costs work only for the part that changed. */
export class RequestLane {
  readonly #ledger: Ledger;
  readonly #cache: PromptCache;
  readonly #entries: LedgerEntry[] = [];
  /** Running totals before each message of the last request, and after its end. */
  readonly #tokens: number[] = [0];
  readonly #users: number[] = [0];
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
    const sharedTokens = this.#tokens[shared] as number;
    let [tokens, userMessages] = [sharedTokens, this.#users[shared] as number];
    if (advance) {
      this.#messages = messages;
      this.#entries.length = shared;
      this.#tokens.length = this.#users.length = shared + 1;
    }
    for (const entry of came) {
      tokens += entry.tokens;
      if (entry.message.role === 'user') userMessages++;
      if (!advance) continue;
      this.#entries.push(entry);
      this.#tokens.push(tokens);
      this.#users.push(userMessages);
    }
    tokens += toolTokens;

    let [preamble, preambleTokens, ownPreamble] = [0, toolTokens, true];
    for (; messages[preamble]?.role === 'system'; preamble++) {
      const entry = this.#ledger.of(messages[preamble] as Message);
      // A summary in a system message follows the breakpoint; it is not part of what stays warm.
      if (preamble > 0 && entry.origin !== 'script') break;
      preambleTokens += entry.tokens;
      ownPreamble &&= entry.origin === 'script';
    }
    const sizes = { length: messages.length, tokens, shared, sharedTokens: sharedTokens + toolTokens };
    const cache = this.#cache.use({ ...sizes, preamble, preambleTokens, ownPreamble }, now, advance);
    return { messages, shared, came, went, toolTokens, tokens, userMessages, preambleTokens, cache };
  }
}
