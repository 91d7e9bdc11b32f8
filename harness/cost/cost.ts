import type { Price } from '../providers/model.ts';
import type { Usage } from '../providers/provider.ts';

/** In USD. A cache rate that the price leaves out is the input rate. */
export function costOf(price: Price, { input, output, cached = 0, cacheWrite = 0 }: Usage): number {
  const rates = price.tiers?.findLast((tier) => input > tier.above) ?? price;
  const perMillion =
    (input - cached - cacheWrite) * rates.input +
    cached * (rates.cacheRead ?? rates.input) +
    cacheWrite * (rates.cacheWrite ?? rates.input) +
    output * rates.output;
  // Rounded far below a cent, so that float noise stays out of the files.
  return Math.round(perMillion * 1e6) / 1e12;
}
