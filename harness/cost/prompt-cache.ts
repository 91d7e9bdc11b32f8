import type { CacheSetting } from '../providers/model.ts';

/** How many messages before its end a provider looks for an earlier breakpoint. */
const LOOKBACK = 20;

/** A request, measured with the local counter against the last one that wrote the cache. */
export interface CachedRequest {
  readonly length: number;
  readonly tokens: number;
  /** The messages that it shares with the start of the last one, and their tokens with the tools'. */
  readonly shared: number;
  readonly sharedTokens: number;
  /** The leading system messages, and their tokens with the tools'. */
  readonly preamble: number;
  readonly preambleTokens: number;
  /** The preamble is the scenario's own, which other chats would send too. */
  readonly ownPreamble: boolean;
}

/** The fractions of a request's input that are read from and written to the cache. */
export interface CacheShares {
  readonly read: number;
  readonly written: number;
}

interface Breakpoint {
  readonly length: number;
  readonly tokens: number;
  expiresAt: number;
}

/** The prompt cache of one sequence of requests, with no other traffic warming it. */
export class PromptCache {
  readonly #setting: CacheSetting | false;
  /** The ends of the earlier requests that the last one extends, shortest first. */
  readonly #breakpoints: Breakpoint[] = [];

  constructor(setting: CacheSetting | false) {
    this.#setting = setting;
  }

  /** `now` is in seconds. A request that does not `write`, as on a fork, leaves the cache as it was. */
  use(request: CachedRequest, now: number, write: boolean): CacheShares {
    const setting = this.#setting;
    if (!setting || request.tokens === 0) return { read: 0, written: 0 };
    const hit = this.#breakpoints.findLast(({ length }) => length <= request.shared);
    const warm = (this.#breakpoints.at(-1)?.expiresAt ?? 0) > now;
    const live = hit && hit.expiresAt > now && request.length - hit.length <= LOOKBACK ? hit : undefined;

    let prefix = setting.sharedPrefix && request.ownPreamble ? request.preambleTokens : 0;
    if (warm && setting.match === 'prefix') prefix = Math.max(prefix, request.sharedTokens);
    // Production code puts a breakpoint after the system prompt as well as at the end.
    if (warm && request.shared >= request.preamble) prefix = Math.max(prefix, request.preambleTokens);
    if (live) prefix = Math.max(prefix, live.tokens);
    const read = prefix < setting.minTokens ? 0 : prefix - (prefix % setting.stepTokens);
    if (!write) return { read: read / request.tokens, written: 0 };

    const expiresAt = now + setting.lifetimeSeconds;
    if (live) live.expiresAt = expiresAt;
    while (this.#breakpoints.at(-1) !== hit) this.#breakpoints.pop();
    this.#breakpoints.push({ length: request.length, tokens: request.tokens, expiresAt });
    const written = request.tokens < setting.minTokens ? 0 : request.tokens - read;
    return { read: read / request.tokens, written: written / request.tokens };
  }
}
