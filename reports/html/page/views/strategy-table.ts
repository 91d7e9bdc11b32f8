import type { PageModel, PageRow } from '../../page-data.ts';
import { overview } from '../data.ts';
import { type Child, fill, h } from '../dom.ts';
import { count } from '../format.ts';
import { checkbox } from '../parts/controls.ts';
import { badge, folded, note, scroller } from '../parts/layout.ts';
import { MEASURES } from '../wording.ts';
import { COLUMNS, type Column } from './columns.ts';

export const isPick = ({ recommendation }: PageModel, { strategy }: PageRow): boolean =>
  recommendation?.verdict === 'ship'
    ? strategy === recommendation.strategy
    : recommendation?.verdict === 'keep-control' && strategy === overview.control;

function nameCell(model: PageModel, row: PageRow): HTMLElement {
  const isControl = row.strategy === overview.control;
  const unranked = row.errors === 0 && row.notApplicable === undefined && row.unranked;
  const marks = [
    isPick(model, row) && badge('good', 'recommended'),
    isControl && badge('plain', 'control', 'Sends the whole history; the others are compared with it'),
    row.notApplicable !== undefined && badge('plain', 'not applicable'),
    row.errors > 0 &&
      badge('bad', count(row.errors, 'error'), 'Its figures cover only the conversations that finished'),
    unranked && badge(row.invalidRequests > 0 ? 'bad' : 'warn', unranked, 'It cannot be recommended'),
  ];
  return h(
    'th',
    { scope: 'row' },
    h('span', { class: 'name' }, h('strong', {}, row.strategy), marks),
    row.settings && h('small', { class: 'settings', title: row.settings }, row.settings),
  );
}

function cells(row: PageRow, columns: readonly Column[]): Child {
  if (row.notApplicable !== undefined) {
    return h('td', { colspan: columns.length, class: 'words faint' }, row.notApplicable);
  }
  return columns.map(({ value, cell }) =>
    value(row) === undefined ? h('td', { class: 'faint', title: 'Not known' }, '–') : h('td', {}, cell(row)),
  );
}

/** Without a column, by name. Unknown figures go last in either direction. */
function sorted(rows: readonly PageRow[], column: Column | undefined, sign: number): PageRow[] {
  return rows.toSorted((a, b) => {
    if (!column) return sign * a.strategy.localeCompare(b.strategy, 'en', { numeric: true });
    const [x, y] = [column.value(a), column.value(b)];
    return x === undefined || y === undefined
      ? Number(x === undefined) - Number(y === undefined)
      : sign * (x - y);
  });
}

function table(model: PageModel, columns: readonly Column[]): HTMLTableElement {
  const body = h('tbody');
  const show = (rows: readonly PageRow[]): void =>
    fill(
      body,
      rows.map((row) =>
        h('tr', { class: isPick(model, row) && 'pick' }, nameCell(model, row), cells(row, columns)),
      ),
    );
  const heads = [undefined, ...columns].map((column) => {
    const sort = (): void => {
      const rising = head.ariaSort ? head.ariaSort === 'descending' : !column;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = rising ? 'ascending' : 'descending';
      show(sorted(model.rows, column, rising ? 1 : -1));
    };
    const head: HTMLElement = h(
      'th',
      { scope: 'col' },
      h('button', { type: 'button', title: column?.meaning, click: sort }, column?.title ?? 'Strategy'),
    );
    return head;
  });
  show(model.rows);
  return h('table', { id: 'strategies' }, h('thead', {}, h('tr', {}, heads)), body);
}

export function strategyTable(model: PageModel): HTMLElement {
  const known = COLUMNS.filter(({ value }) => model.rows.some((row) => value(row) !== undefined));
  const holder = h('div');
  const show = (all: boolean): void =>
    fill(holder, scroller('Strategies', table(model, all ? known : known.filter(({ extra }) => !extra))));
  show(false);
  const measures = (['recall', 'retention'] as const).filter((key) => model.rows.some((row) => row[key]));
  return h(
    'div',
    { class: 'card' },
    h('div', { class: 'card-head' }, h('h2', {}, 'Strategies'), checkbox('All figures', false, show)),
    holder,
    measures.length > 0 &&
      note(
        measures.map((key) => [h('strong', { class: 'term' }, key), ` is ${MEASURES[key]}. `]),
        'Ranges are 95% intervals.',
      ),
    model.rows.map(
      ({ strategy, savingsNote }) => savingsNote && note(h('strong', {}, strategy), `: ${savingsNote}`),
    ),
    folded('What the columns mean', () =>
      h(
        'dl',
        { class: 'facts' },
        known.map(({ title, meaning }) => [h('dt', {}, title), h('dd', {}, meaning)]),
      ),
    ),
  );
}
