import type { Interval } from '../../../analysis/analysis.ts';
import { h } from '../dom.ts';

/** A dot and its interval on a scale from `min` to `max`. The figures stand beside it, so it is only a picture. */
export function intervalBar(
  { value, low, high }: Interval,
  [min, max]: readonly [number, number],
  rules: Readonly<Record<string, number>> = {},
): HTMLElement {
  const at = (figure: number): number => ((figure - min) / (max - min)) * 100;
  return h(
    'span',
    { class: 'interval', 'aria-hidden': 'true' },
    Object.entries(rules).map(([name, figure]) =>
      h('span', { class: `rule ${name}`, style: `left: ${at(figure)}%` }),
    ),
    h('span', { class: 'range', style: `left: ${at(low)}%; right: ${100 - at(high)}%` }),
    h('span', { class: 'dot', style: `left: ${at(value)}%` }),
  );
}
