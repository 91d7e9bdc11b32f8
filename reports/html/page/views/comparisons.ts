import type { Interval } from '../../../analysis/analysis.ts';
import type { PageModel, PageRow } from '../../page-data.ts';
import { overview } from '../data.ts';
import { type Child, fill, h } from '../dom.ts';
import { points } from '../format.ts';
import { select } from '../parts/controls.ts';
import { intervalBar } from '../parts/interval-bar.ts';
import { badge, card, note, simpleTable } from '../parts/layout.ts';

interface Pair extends Interval {
  readonly strategy: string;
  readonly unranked?: string;
  readonly separated: boolean;
}

/** Every other strategy less `base`, best first. */
function pairsWith({ rows, comparisons }: PageModel, base: number): Pair[] {
  const pairs = comparisons.flatMap(([first, second, value, low, high, separated]): Pair | [] => {
    if (first !== base && second !== base) return [];
    const { strategy, unranked } = rows[first === base ? second : first] as PageRow;
    const interval = second === base ? { value, low, high } : { value: -value, low: -high, high: -low };
    return { strategy, unranked, ...interval, separated: separated === 1 };
  });
  return pairs.sort((a, b) => b.value - a.value);
}

function reading({ value, low, separated, unranked }: Pair, margin: number | undefined): HTMLElement {
  // A strategy that is ruled out gets no mark of approval.
  if (unranked && !(separated && value < 0)) return badge('plain', unranked);
  if (separated && value > 0) return badge('good', 'better');
  if (!unranked && margin !== undefined && low >= -margin) return badge('good', 'within margin');
  return separated ? badge('bad', 'worse') : badge('plain', 'cannot tell');
}

function pairTable(model: PageModel, base: number): Child {
  const pairs = pairsWith(model, base);
  const margin = model.rows[base]?.strategy === overview.control ? overview.margin : undefined;
  const min = pairs.reduce((least, { low }) => Math.min(least, low), -0.02 - (margin ?? 0));
  const max = pairs.reduce((most, { high }) => Math.max(most, high), 0.02);
  const rules = { zero: 0, ...(margin === undefined ? {} : { margin: -margin }) };
  return [
    simpleTable(
      'Paired differences',
      [
        'Strategy',
        h('span', { class: 'ends' }, h('span', {}, '← worse'), h('span', {}, 'better →')),
        'Points',
        'Reading',
      ],
      pairs.map((pair) => [
        pair.strategy,
        intervalBar(pair, [min, max], rules),
        [points(pair.value), h('small', {}, `${points(pair.low)} to ${points(pair.high)}`)],
        reading(pair, margin),
      ]),
    ),
    note(
      'The solid line is no difference: the data cannot separate a strategy whose 95% interval crosses it.',
      margin !== undefined &&
        ` The dashed line is the largest loss that the suite accepts, ${points(margin).replace('+', '')} points.`,
    ),
  ];
}

export function comparisonsView(model: PageModel): Child {
  const compared = new Set(model.comparisons.flatMap((pair) => pair.slice(0, 2)));
  const options = model.rows.flatMap(({ strategy }, at) =>
    compared.has(at) ? [[at, strategy] as const] : [],
  );
  const [first] = options;
  if (!first) return undefined;
  const holder = h('div', { class: 'pairs' }, pairTable(model, first[0]));
  return card(
    'Paired comparisons',
    `The difference in ${model.recommendation?.quality} on the same probes, in percentage points.`,
    h(
      'div',
      { class: 'controls' },
      select('Against', options, first[0], (base) => fill(holder, pairTable(model, base))),
    ),
    holder,
  );
}
