import type { CacheSetting } from '../providers/model.ts';

/** How many messages before its end a provider looks for an earlier breakpoint. */
const LOOKBACK = 20;

/** The start of a request: so many messages, and their tokens with the tools'. */
export interface Prefix {
  readonly length: number;
  readonly tokens: number;
}

/** A request, measured against the last one that wrote the cache. */
export interface CachedRequest {
  /** What it shares with the start of the last one. */
  readonly shared: Prefix;
  /** The tools and the leading system messages. Missing if no breakpoint follows them. */
  readonly preamble: Prefix | undefined;
  /** The preamble is the scenario's own, which other chats would send too. */
  readonly ownPreamble: boolean;
  /** What comes before its last breakpoint: as a rule, all of it. */
  readonly cacheable: Prefix;
}

/** Billed tokens. */
export interface CacheUse {
  readonly read: number;
  /** What the cache holds of this request afterwards, `read` included. */
  readonly held: number;
}

interface Breakpoint extends Prefix {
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

  /**
   * `scale` is how many tokens are billed for each of the request's; minimums and steps go by billed tokens.
   * `now` is in seconds. A request that does not `write`, as on a fork, leaves the cache as it was.
   */
  use(
    { shared, preamble, ownPreamble, cacheable }: CachedRequest,
    scale: number,
    now: number,
    write: boolean,
  ): CacheUse {
    const setting = this.#setting;
    if (!setting) return { read: 0, held: 0 };
    const hit = this.#breakpoints.findLast(
      ({ length, tokens }) => length <= shared.length && tokens <= shared.tokens,
    );
    const warm = (this.#breakpoints.at(-1)?.expiresAt ?? 0) > now;
    const live = hit && hit.expiresAt > now && cacheable.length - hit.length <= LOOKBACK ? hit : undefined;

    let prefix = live?.tokens ?? 0;
    if (warm && setting.match === 'prefix') prefix = Math.max(prefix, shared.tokens);
    if (preamble && ((warm && shared.tokens >= preamble.tokens) || (setting.sharedPrefix && ownPreamble))) {
      prefix = Math.max(prefix, preamble.tokens);
    }
    const [found, whole] = [
      Math.round(Math.min(prefix, cacheable.tokens) * scale),
      Math.round(cacheable.tokens * scale),
    ];
    const read = found < setting.minTokens ? 0 : found - (found % setting.stepTokens);
    if (!write) return { read, held: read };

    const expiresAt = now + setting.lifetimeSeconds;
    if (live) live.expiresAt = expiresAt;
    while (this.#breakpoints.at(-1) !== hit) this.#breakpoints.pop();
    this.#breakpoints.push({ length: cacheable.length, tokens: cacheable.tokens, expiresAt });
    return { read, held: whole < setting.minTokens ? 0 : whole };
  }
}
