import type { LedgerEntry } from '../context/ledger.ts';
import { costOf } from '../cost/cost.ts';
import { type Billing, type LoggedStep, priceAt } from '../cost/logged-usage.ts';
import { type CacheUse, PromptCache } from '../cost/prompt-cache.ts';
import { calibrated, ratesOf, UNCALIBRATED, withFigure } from '../cost/token-scale.ts';
import type { Trace, TracedCall, TracedRequest, TracedSideCall } from '../play/trace.ts';
import type { Call } from '../results/results.ts';
import { MESSAGE_OVERHEAD } from '../tokens/counter.ts';
import { type Measured, RequestSeries, writesCache } from './request-series.ts';

type PricedModel = TracedSideCall['model'];
type OpenCall = { -readonly [Key in keyof Call]: Call[Key] };

export interface Prices {
  readonly model: PricedModel;
  readonly billing: Billing;
  /** The model runs on a server of the user's own. */
  readonly selfHosted: boolean;
  /** The trace is the control's, which sends what the log did. */
  readonly isControl: boolean;
}

/** The tokens of a call, as the provider reported them or as we estimate them. */
interface Tokens {
  readonly input: number;
  readonly output: number;
}

/** The prompt cache of one series of requests, with what a log shows of it. */
class SeriesCache {
  readonly #model: PricedModel;
  readonly #cache: PromptCache;
  #last = { at: 0, input: 0 };
  /** The pauses after which a log, and not the clock, says what was still cached. */
  #skippedMs = 0;

  constructor(model: PricedModel) {
    this.#model = model;
    this.#cache = new PromptCache(model.cache);
  }

  use(
    call: TracedCall,
    request: Measured,
    input: number,
    scale: number,
    logged: LoggedStep['cache'],
  ): CacheUse {
    const { cache } = this.#model;
    // A pause that only one of the two lifetimes outlasts is the one case in which the log says nothing.
    const shown =
      cache &&
      logged &&
      logged.idleSeconds > logged.lifetimeSeconds === logged.idleSeconds > cache.lifetimeSeconds
        ? logged
        : undefined;
    const last = this.#last;
    if (shown) this.#skippedMs += call.at - last.at;
    const write = writesCache(call);
    if (write) this.#last = { at: call.at, input };
    const use = this.#cache.use(request, scale, (call.at - this.#skippedMs) / 1000, write);
    if (!shown) return use;

    // Other chats keep the prompt warm, and a miss that the log shows would have cost any strategy as much.
    const isUntouched = last.input === 0 && !actedOn(call);
    const warmAnyway = Math.min(shown.read, isUntouched ? input : (request.preamble?.tokens ?? 0) * scale);
    const read = Math.round(Math.max(warmAnyway, Math.min(use.read, last.input - shown.missed)));
    return { read, held: Math.max(read, use.held) };
  }
}

function priceCall(
  call: TracedCall,
  request: Measured,
  { price, contextWindow }: Pick<PricedModel, 'price' | 'contextWindow'>,
  { input, output }: Tokens,
  use: CacheUse,
): OpenCall {
  const cached = Math.min(input, use.read);
  const cacheWrite = Math.max(0, Math.min(input, use.held) - cached);
  // A strategy's call that failed was not billed. A refused request is estimated, like those that follow it.
  const isBilled = call.kind === 'request' || !call.failure;
  return {
    turn: call.turn,
    purpose: call.kind === 'request' ? 'reply' : call.kind === 'judge' ? 'judge' : 'strategy',
    aside: call.aside || undefined,
    source: call.source,
    request: call.seen,
    reply: call.reply,
    messages: request.messages,
    userMessages: request.totals.userMessages,
    inputTokens: isBilled ? input : undefined,
    outputTokens: isBilled ? output : undefined,
    estimated: call.usage || !isBilled ? undefined : true,
    countedTokens: request.totals.tokens + call.toolTokens,
    fixedTokens: 0,
    cachedTokens: call.usage?.cached,
    modelledCachedTokens: cached,
    utilisationPct: isBilled ? contextWindow && (input / contextWindow) * 100 : undefined,
    latencyMs: call.latencyMs,
    firstTokenMs: call.firstTokenMs,
    costUsd: isBilled ? price && costOf(price, { input, output, cached, cacheWrite }) : undefined,
    uncachedCostUsd: isBilled
      ? price && costOf(price, { input, output, cached: 0, cacheWrite: 0 })
      : undefined,
    failure: call.failure?.message,
    // Filled in later where they apply. Calls of one shape are quicker to read and to write out.
    model: undefined,
    brokePrefixAt: undefined,
    firedAtTokens: undefined,
    strategyMs: undefined,
    clearedToolUses: undefined,
    clearedThinkingTurns: undefined,
    clearedInputTokens: undefined,
    loggedInputTokens: undefined,
    loggedCostUsd: undefined,
  };
}

const serverActed = ({ compacted, cleared }: TracedRequest): boolean =>
  Boolean(compacted || cleared?.toolUses || cleared?.thinkingTurns);

/** Whether the strategy, or the server on its behalf, acted on this request. */
export const actedOn = (call: TracedCall): boolean =>
  call.kind === 'request' && (call.firedAtTokens !== undefined || serverActed(call));

/** What a request adds to the record of a call: where the strategy cut, and what it or the server cleared. */
function noteEdits(
  priced: OpenCall,
  call: TracedRequest,
  { totals, cut, broke }: Measured,
  actedBefore: boolean,
): void {
  const serverCut = call.compacted || (serverActed(call) && (cut || !actedBefore));
  priced.brokePrefixAt = broke?.index;
  priced.firedAtTokens = call.firedAtTokens ?? (serverCut ? call.sentTokens + call.toolTokens : undefined);
  priced.strategyMs = call.strategyMs;
  if (call.cleared) {
    priced.clearedToolUses = call.cleared.toolUses;
    priced.clearedThinkingTurns = call.cleared.thinkingTurns;
    priced.clearedInputTokens = call.cleared.inputTokens;
  } else if (totals.clearedResults > 0) {
    priced.clearedToolUses = totals.clearedResults;
    priced.clearedInputTokens = totals.clearedTokens;
  }
}

/** Each call of a trace with its tokens and cost, as if the conversation ran alone. */
export function billCalls(
  { entries, calls }: Trace,
  { model, billing, selfHosted, isControl }: Prices,
): Call[] {
  const { scale, steps } = billing;
  // Asides play no part, so that adding one changes no figure of the conversation's own.
  const calibration = calls.reduce(
    (known, call) =>
      call.kind === 'request' && call.usage && !call.aside && !call.compacted
        ? withFigure(known, call.estimate, call.usage.input)
        : known,
    UNCALIBRATED,
  );
  const series = new Map<string, { requests: RequestSeries; cache: SeriesCache }>();
  let acted = false;

  function tokensOf(
    call: TracedCall,
    { totals }: Measured,
    reply: LedgerEntry | undefined,
    step: LoggedStep | undefined,
  ): Tokens {
    if (call.usage) return call.usage;
    const written = reply ? reply.tokens - MESSAGE_OVERHEAD : 0;
    if (call.kind !== 'request') {
      const { prose } = ratesOf('model' in call ? call.model.id : model.id);
      // A placeholder has the size of the call's cap, which is in the provider's tokens already.
      return {
        input: Math.round(totals.tokens * prose),
        output: Math.round(call.stop ? written * prose : written),
      };
    }
    const output = step?.output ?? scale.weigh({ ...(reply as LedgerEntry).message, id: undefined }, written);
    return {
      input: Math.round(step ? call.estimate : calibrated(calibration, call.estimate)),
      output: Math.round(output),
    };
  }

  return calls.map((call) => {
    const isSide = 'model' in call;
    const called = isSide ? call.model : model;
    const name = isSide ? `${call.kind} ${called.name}` : '';
    const own = series.getOrInsertComputed(name, () => ({
      requests: new RequestSeries(entries),
      cache: new SeriesCache(called),
    }));

    const overhead = isSide ? 0 : scale.overhead(call.toolTokens);
    const request = own.requests.measure(call, overhead);
    const reply = entries[call.reply ?? -1];
    const step = reply?.origin === 'script' && !call.aside ? steps.get(reply.message.id) : undefined;
    const tokens = tokensOf(call, request, reply, step);
    const billedPerWeight = tokens.input / (overhead + request.totals.weight || 1);
    const use = own.cache.use(call, request, tokens.input, billedPerWeight, step?.cache);
    const priced = priceCall(
      call,
      request,
      { price: priceAt(step, called), contextWindow: called.contextWindow },
      tokens,
      use,
    );
    if (called.name !== model.name) priced.model = called.name;
    if (call.kind !== 'request') return priced;

    noteEdits(priced, call, request, acted);
    acted ||= actedOn(call);
    // Chat templates leave out the reasoning of earlier replies.
    if (selfHosted || model.provider === 'openai-chat')
      priced.countedTokens -= request.totals.reasoningTokens;
    const questionTokens = entries[call.question ?? -1]?.tokens ?? 0;
    priced.fixedTokens = Math.min(
      priced.countedTokens,
      call.toolTokens + request.systemTokens + questionTokens,
    );
    priced.loggedInputTokens = step?.inputTokens;
    if (isControl) priced.loggedCostUsd = step?.costUsd;
    return priced;
  });
}

/** What it would cost to fetch tool results again: one more request like `call`, and writing them to the cache. */
export function refetchCost(
  { price, cache }: PricedModel,
  entries: readonly LedgerEntry[],
  { inputTokens = 0 }: Call,
  results: readonly LedgerEntry[],
): number | undefined {
  if (!price) return undefined;
  const callers = new Set<LedgerEntry>();
  for (let { index } of results) {
    while (index > 0 && !(entries[index]?.origin === 'script' && entries[index]?.message.toolCalls)) index--;
    callers.add(entries[index] as LedgerEntry);
  }
  const output = [...callers].reduce((sum, { tokens }) => sum + tokens, 0);
  const again = Math.round(results.reduce((sum, { weight }) => sum + weight, output));
  const input = inputTokens + again;
  const isCached = cache && inputTokens >= cache.minTokens;
  return costOf(price, { input, output, ...(isCached && { cached: inputTokens, cacheWrite: again }) });
}
