import { type LedgerEntry, sameJson, sameText } from '../context/ledger.ts';
import type { CachedRequest, Prefix } from '../cost/prompt-cache.ts';
import type { TracedCall } from '../play/trace.ts';
import { fromRanges } from '../results/requests.ts';

/** Sums over the messages of a request. */
interface Totals {
  /** Our count, the part of it that is reasoning, and our estimate of what is billed. */
  readonly tokens: number;
  readonly reasoningTokens: number;
  readonly weight: number;
  readonly userMessages: number;
  /** The tool results that are blanked, and the tokens that clearing freed. */
  readonly clearedResults: number;
  readonly clearedTokens: number;
}

/** A request, measured against the one before it. */
export interface Measured extends CachedRequest {
  readonly totals: Totals;
  readonly messages: number;
  /** Whether it lacks a message of the last request. */
  readonly cut: boolean;
  /** The first message of the last request that the provider does not get again in its place. */
  readonly broke: LedgerEntry | undefined;
  /** Our count of the leading system messages. */
  readonly systemTokens: number;
}

/** The number of fields in `Totals`, and the places of two of them. */
const FIELDS = 6;
const TOKENS = 0;
const WEIGHT = 2;

function amountsOf(entries: readonly LedgerEntry[]): Float64Array {
  const amounts = new Float64Array(FIELDS * entries.length);
  let at = 0;
  for (const { message, tokens, reasoningTokens, weight, edits } of entries) {
    const original = edits !== undefined && message.meta?.cleared ? entries[edits] : undefined;
    amounts[at++] = tokens;
    amounts[at++] = reasoningTokens;
    amounts[at++] = weight;
    amounts[at++] = Number(message.role === 'user');
    amounts[at++] = Number(original?.message.role === 'tool');
    amounts[at++] = original ? original.tokens - tokens : 0;
  }
  return amounts;
}

/** A cache goes by what is sent, so a copy with another id or `meta` is the same message to it. */
const sendsSame = (a: LedgerEntry, b: LedgerEntry | undefined): boolean =>
  a === b ||
  (a.tokens === b?.tokens && sameText(a.message, b.message) && sameJson(a.message.native, b.message.native));

/** Asides and compactions read the cache, and leave it as it was. */
export const writesCache = ({ aside, kind }: TracedCall): boolean => !aside && kind !== 'compaction';

/** The requests to one model for one purpose, which share a cache. Each costs work only for the part that changed. */
export class RequestSeries {
  readonly #entries: readonly LedgerEntry[];
  /** The entries of the last request, and of the part of the current one that is new. */
  readonly #last: number[] = [];
  readonly #came: number[] = [];
  /** What each entry adds to the totals. */
  readonly #amounts: Float64Array;
  /**
   * Running totals before each message of the last request, and after its end. They are plain numbers in a row,
   * since a sliding window changes all of them at every request.
   */
  #sums = new Float64Array(FIELDS);

  constructor(entries: readonly LedgerEntry[]) {
    this.#entries = entries;
    this.#amounts = amountsOf(entries);
  }

  /** `overhead` is the weight of what the request holds beside its messages. */
  measure(call: TracedCall, overhead: number): Measured {
    const { keep, add } = call.seen;
    const [last, came] = [this.#last, fromRanges(add, this.#came, 0)];
    const entryAt = (indexes: readonly number[], at: number): LedgerEntry | undefined =>
      at < indexes.length ? this.#entries[indexes[at] as number] : undefined;
    const messages = keep + came.length;
    const overwritten = writesCache(call)
      ? undefined
      : this.#sums.slice(FIELDS * keep, FIELDS * (messages + 1));
    this.#addUp(keep, came);
    const prefix = (length: number): Prefix => ({ length, tokens: overhead + this.#sumAt(length, WEIGHT) });

    const own = call.kind === 'request' ? call.ownRequest : undefined;
    const differs = came.findIndex(
      (_, at) => !sendsSame(entryAt(came, at) as LedgerEntry, entryAt(last, keep + at)),
    );
    const resent = Math.min(keep + (differs === -1 ? came.length : differs), own?.resent ?? messages);

    let [system, ownPreamble] = [0, own?.resent !== 0];
    for (; ; system++) {
      const entry = system < keep ? entryAt(last, system) : entryAt(came, system - keep);
      // A summary in a system message follows the breakpoint; it is not part of what stays warm.
      if (entry?.message.role !== 'system' || (system > 0 && entry.origin !== 'script')) break;
      ownPreamble &&= entry.origin === 'script';
    }
    const markers = own?.markers ?? { preamble: true, messages };
    const marked = Math.min(messages, Math.max(markers.messages, markers.preamble ? system : 0));
    const measured: Measured = {
      totals: this.#totalsAt(messages),
      messages,
      cut: last.length > keep,
      broke: entryAt(last, resent),
      systemTokens: this.#sumAt(system, TOKENS),
      shared: own?.toolsChanged ? { length: 0, tokens: 0 } : prefix(resent),
      preamble: markers.preamble ? prefix(system) : undefined,
      ownPreamble,
      cacheable: markers.preamble || marked > 0 ? prefix(marked) : { length: 0, tokens: 0 },
    };
    if (overwritten) this.#sums.set(overwritten, FIELDS * keep);
    else fromRanges(add, last, keep);
    return measured;
  }

  #sumAt(length: number, field: number): number {
    return this.#sums[FIELDS * length + field] as number;
  }

  #totalsAt(length: number): Totals {
    const field = (at: number): number => this.#sumAt(length, at);
    return {
      tokens: field(TOKENS),
      reasoningTokens: field(1),
      weight: field(WEIGHT),
      userMessages: field(3),
      clearedResults: field(4),
      clearedTokens: field(5),
    };
  }

  /** Carries the running totals on from the first `keep` messages. */
  #addUp(keep: number, came: readonly number[]): void {
    const needed = FIELDS * (keep + came.length + 1);
    if (needed > this.#sums.length) {
      const grown = new Float64Array(2 * needed);
      grown.set(this.#sums);
      this.#sums = grown;
    }
    const sums = this.#sums;
    const amounts = this.#amounts;
    for (let place = 0, at = FIELDS * keep; place < came.length; place++) {
      const own = FIELDS * (came[place] as number);
      for (let field = 0; field < FIELDS; field++, at++)
        sums[at + FIELDS] = (sums[at] as number) + (amounts[own + field] as number);
    }
  }
}
