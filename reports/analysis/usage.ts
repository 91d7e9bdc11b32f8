import type { Call, Source } from '../../harness/results/results.ts';

const SOURCES: readonly Source[] = ['live', 'replay', 'estimate'];
const SUMMED = [
  ...(['input', 'output', 'modelledCached', 'counted', 'fixed', 'userMessages', 'prefixBreaks'] as const),
  ...(['overhead', 'estimated', 'billedCalls', 'cost', 'uncachedCost'] as const),
];

/** Running totals of what a strategy is answerable for. */
export class Usage {
  readonly sources: Record<Source, number> = { live: 0, replay: 0, estimate: 0 };
  /** Of the main requests. */
  input = 0;
  output = 0;
  peakInput = 0;
  peakUtilisationPct: number | undefined;
  modelledCached = 0;
  counted = 0;
  fixed = 0;
  userMessages = 0;
  prefixBreaks = 0;
  /** Input plus output of the strategy's own calls. */
  overhead = 0;
  estimated = 0;
  billedCalls = 0;
  // An unknown price is NaN, which no later call can turn back into a figure.
  cost = 0;
  uncachedCost = 0;

  /** Reads only the fields, since a part that came from another thread has lost its methods. */
  static sum(parts: readonly Usage[]): Usage {
    const sum = new Usage();
    for (const part of parts) {
      for (const source of SOURCES) sum.sources[source] += part.sources[source];
      for (const field of SUMMED) sum[field] += part[field];
      sum.#notePeak(part.peakInput, part.peakUtilisationPct);
    }
    return sum;
  }

  add(call: Call): void {
    if (call.purpose === 'judge') return;
    this.sources[call.source]++;
    if (call.inputTokens === undefined) return;
    const tokens = call.inputTokens + (call.outputTokens ?? 0);
    this.billedCalls++;
    this.cost += call.costUsd ?? Number.NaN;
    this.uncachedCost += call.uncachedCostUsd ?? Number.NaN;
    if (call.estimated || call.source === 'estimate') this.estimated += tokens;
    if (call.purpose === 'strategy') {
      this.overhead += tokens;
      return;
    }
    this.input += call.inputTokens;
    this.output += call.outputTokens ?? 0;
    this.#notePeak(call.inputTokens, call.utilisationPct);
    this.modelledCached += call.modelledCachedTokens;
    this.counted += call.countedTokens;
    this.userMessages += call.userMessages;
    this.fixed += call.fixedTokens;
    if (call.brokePrefixAt !== undefined) this.prefixBreaks++;
  }

  #notePeak(input: number, utilisationPct: number | undefined): void {
    this.peakInput = Math.max(this.peakInput, input);
    if (utilisationPct !== undefined)
      this.peakUtilisationPct = Math.max(this.peakUtilisationPct ?? 0, utilisationPct);
  }

  /** What is set against the control's input. */
  get net(): number {
    return this.input + this.overhead;
  }

  get total(): number {
    return this.net + this.output;
  }

  get costUsd(): number | undefined {
    return this.known(this.cost);
  }

  get uncachedCostUsd(): number | undefined {
    return this.known(this.uncachedCost);
  }

  private known(cost: number): number | undefined {
    return this.billedCalls === 0 || Number.isNaN(cost) ? undefined : cost;
  }
}
