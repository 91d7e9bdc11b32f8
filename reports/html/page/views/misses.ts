import { MISSES, type PageModel, type PageRow, type Verdict } from '../../page-data.ts';
import { probesOf } from '../conversation.ts';
import { conversations } from '../data.ts';
import { type Child, fill, h } from '../dom.ts';
import { count, whole } from '../format.ts';
import { type Option, select } from '../parts/controls.ts';
import { card, folded, note, section, simpleTable } from '../parts/layout.ts';
import { probeList, verdictBadge } from '../parts/probes.ts';
import { VERDICTS } from '../wording.ts';

const ALL = Object.keys(VERDICTS) as Verdict[];
/** With more strategies than this, the counts are folded so that the list stays in sight. */
const OPEN_ROWS = 10;

const tally = (rows: readonly PageRow[], verdicts: readonly Verdict[]): number =>
  rows.reduce((sum, row) => verdicts.reduce((part, verdict) => part + (row.verdicts[verdict] ?? 0), sum), 0);

function causesCard(rows: readonly PageRow[], seen: readonly Verdict[]): HTMLElement {
  const table = (): HTMLElement =>
    simpleTable(
      'Probes by outcome',
      [
        'Strategy',
        ...seen.map((verdict) => [
          verdictBadge(verdict),
          h('small', { class: 'meaning' }, VERDICTS[verdict].meaning),
        ]),
      ],
      rows.map((row) => [
        row.strategy,
        ...seen.map((verdict) =>
          h('span', { class: !row.verdicts[verdict] && 'faint' }, whole(tally([row], [verdict]))),
        ),
      ]),
    );
  return card('', '', rows.length > OPEN_ROWS ? folded('Counts for each strategy', table) : table());
}

export function missesView(model: PageModel): Child {
  const rows = model.rows.filter((row) => tally([row], ALL) > 0);
  if (rows.length === 0) return undefined;
  const seen = ALL.filter((verdict) => tally(rows, [verdict]) > 0);
  // The misses that a strategy caused lead, since they are the ones that bear on the choice.
  const probes = conversations
    .filter((conversation) => conversation.model === model.name && !conversation.outcome)
    .flatMap(probesOf)
    .sort((a, b) => ALL.indexOf(a.verdict) - ALL.indexOf(b.verdict));
  const holder = h('div');
  const filter: { rows: readonly PageRow[]; verdicts: readonly Verdict[] } = { rows, verdicts: MISSES };
  function show(change: Partial<typeof filter>): void {
    Object.assign(filter, change);
    const names = new Set(filter.rows.map(({ strategy }) => strategy));
    const shown = probes.filter(
      ({ verdict, conversation }) => filter.verdicts.includes(verdict) && names.has(conversation.strategy),
    );
    const total = tally(filter.rows, filter.verdicts);
    fill(
      holder,
      total === 0 ? note('No probe matches.') : probeList(shown),
      shown.length < total &&
        note(
          `This page holds ${whole(shown.length)} of these ${count(total, 'probe')}. probes.csv lists them all.`,
        ),
    );
  }
  show({});
  const strategies: Option<readonly PageRow[]>[] = [
    [rows, 'All'],
    ...rows.map((row): Option<PageRow[]> => [[row], row.strategy]),
  ];
  const outcomes: Option<readonly Verdict[]>[] = [
    [MISSES, `All misses (${whole(tally(rows, MISSES))})`],
    ...seen.map((verdict): Option<Verdict[]> => [[verdict], VERDICTS[verdict].label]),
    [ALL, 'Every probe'],
  ];
  return section(
    'misses',
    'Misses',
    'Whose fault each miss was. Open one to see when the evidence left and exactly what the model was sent.',
    causesCard(rows, seen),
    card(
      '',
      '',
      h(
        'div',
        { class: 'controls' },
        select('Strategy', strategies, rows, (chosen) => show({ rows: chosen })),
        select('Outcome', outcomes, MISSES, (verdicts) => show({ verdicts })),
      ),
      holder,
    ),
  );
}
