import type { PageModel, PageRow } from '../../page-data.ts';
import { overview } from '../data.ts';
import { fill, h } from '../dom.ts';
import { colour } from './theme.ts';

/** Each line has its own dash as well as its own colour. */
const DASHES = [[], [9, 4], [2, 3], [12, 3, 2, 3], [5, 5], [16, 4], [2, 7], [7, 3, 2, 3, 2, 3]];
const SHOWN_AT_FIRST = 6;

export interface LinePicker {
  readonly element: HTMLElement;
  /** The chosen strategies, with the chart.js options that style each one's line. */
  readonly lines: () => {
    label: string;
    borderColor: string;
    backgroundColor: string;
    borderDash: number[];
  }[];
  readonly show: (strategy: string) => void;
}

function sample(slot: number): HTMLElement {
  const dash = DASHES[slot]?.length ? (DASHES[slot] as number[]) : [1];
  let end = 0;
  const stops = dash.map((length, at) => {
    end += length;
    return `${at % 2 ? 'transparent' : `var(--series-${slot})`} 0 ${end}px`;
  });
  return h('span', {
    class: 'sample',
    style: `background: repeating-linear-gradient(90deg, ${stops.join()})`,
  });
}

/** The control, the pick and then the frontier lead. */
function firstChoice({ recommendation }: PageModel, rows: readonly PageRow[]): string[] {
  const weight = ({ strategy, onFrontier, fired }: PageRow): number =>
    strategy === overview.control
      ? 0
      : strategy === recommendation?.strategy
        ? 1
        : onFrontier
          ? 2
          : fired
            ? 3
            : 4;
  const leaders = rows.toSorted((a, b) => weight(a) - weight(b)).slice(0, SHOWN_AT_FIRST);
  return rows.filter((row) => leaders.includes(row)).map(({ strategy }) => strategy);
}

/** A chart's legend, which also chooses its lines: a sweep has too many to draw at once. */
export function linePicker(model: PageModel, onChange: () => void): LinePicker {
  const rows = model.rows.filter(({ notApplicable }) => notApplicable === undefined);
  const first = firstChoice(model, rows);
  const slots = DASHES.map((_, slot): string | undefined => first[slot]);
  const element = h('div', { class: 'legend', role: 'group', 'aria-label': 'Strategies in the chart' });

  function put(slot: number, strategy: string | undefined): void {
    const focused = element.contains(document.activeElement);
    slots[slot] = strategy;
    render();
    if (focused) element.querySelector('select')?.focus();
    onChange();
  }
  function show(strategy: string): void {
    if (!slots.includes(strategy))
      put(slots.includes(undefined) ? slots.indexOf(undefined) : slots.length - 1, strategy);
  }
  function render(): void {
    const hidden = rows.map(({ strategy }) => strategy).filter((strategy) => !slots.includes(strategy));
    const menu = h(
      'select',
      { 'aria-label': 'Add a strategy', change: () => show(hidden[menu.selectedIndex - 1] as string) },
      ['Add a strategy…', ...hidden].map((label) => h('option', {}, label)),
    );
    const chips = slots.map(
      (strategy, slot) =>
        strategy !== undefined &&
        h(
          'button',
          {
            type: 'button',
            class: 'chip',
            'aria-label': `Hide ${strategy}`,
            click: () => put(slot, undefined),
          },
          sample(slot),
          strategy,
          h('span', { class: 'faint' }, '×'),
        ),
    );
    fill(element, chips, hidden.length > 0 && menu);
  }
  render();
  return {
    element,
    show,
    lines: () =>
      slots.flatMap((label, slot) => {
        const tint = colour(`series-${slot}`);
        return label === undefined
          ? []
          : { label, borderColor: tint, backgroundColor: tint, borderDash: DASHES[slot] as number[] };
      }),
  };
}
