import type { Interval } from '../analysis/analysis.ts';

/** A whole number with thousands separators. Intl would cost more start-up time than all of a small report. */
export function whole(value: number): string {
  const digits = String(Math.round(value));
  return digits.length <= 3 ? digits : digits.replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${whole(count)} ${count === 1 ? noun : plural}`;
}

/** At most one decimal, and never rounded to none or all when it is neither. */
function hundredths(rate: number): string {
  const tenths = Math.round(Math.abs(rate) * 1000);
  const shown = Math.abs(rate) < 1 - 1e-9 ? Math.min(tenths, 999) : tenths;
  return String((Math.sign(rate) * (Math.abs(rate) > 1e-9 ? Math.max(shown, 1) : 0)) / 10);
}

export function percent(rate: number): string {
  return `${hundredths(rate)}%`;
}

/** A difference of two rates, without its sign. */
export function points(difference: number): string {
  const size = hundredths(Math.abs(difference));
  return `${size} ${size === '1' ? 'point' : 'points'}`;
}

/** The interval of a difference of two rates. */
export function pointsRange({ low, high }: Interval): string {
  const signed = (bound: number): string => `${bound > 0 ? '+' : ''}${hundredths(bound)}`;
  return `95% interval ${signed(low)} to ${signed(high)}`;
}

/** Cents, or three significant digits where that says more. */
export function dollars(usd: number): string {
  if (usd >= 1000) return `$${whole(usd)}`;
  if (usd === 0) return '$0';
  return `$${usd.toFixed(Math.min(12, Math.max(2, 2 - Math.floor(Math.log10(usd)))))}`;
}

export function duration(ms: number): string {
  return ms < 10_000 ? `${whole(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** A figure that may be unknown, for a table. */
export function orDash<Value>(value: Value | undefined, show: (value: Value) => string): string {
  return value === undefined ? '-' : show(value);
}
