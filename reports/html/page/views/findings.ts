import { FINDING_KINDS, type FindingKind } from '../../../../harness/results/results.ts';
import type { PageModel } from '../../page-data.ts';
import { placeOf } from '../conversation.ts';
import { conversations } from '../data.ts';
import { type Child, h } from '../dom.ts';
import { count, whole } from '../format.ts';
import { badge, card, folded, note, pagedList, section } from '../parts/layout.ts';
import { textBlock } from '../parts/messages.ts';
import { openTurn } from '../parts/turn-dialog.ts';
import { FINDINGS, type Tone } from '../wording.ts';

const TONES: Record<(typeof FINDING_KINDS)[FindingKind], Tone> = {
  invalid: 'bad',
  hollow: 'warn',
  warning: 'plain',
};

function casesOf(model: PageModel, kind: FindingKind, total: number): Child {
  const cases = conversations
    .filter((conversation) => conversation.model === model.name)
    .flatMap((conversation) =>
      conversation.findings
        .filter(([each]) => each === kind)
        .map(([, detail, turn]) => ({ conversation, detail, turn })),
    );
  return [
    pagedList(cases, ({ conversation, detail, turn }) =>
      h(
        'div',
        { class: 'case' },
        h('strong', {}, conversation.strategy),
        h(
          'span',
          { class: 'faint' },
          ` · ${placeOf(conversation)}`,
          typeof turn === 'number' && ` · turn ${whole(turn)}`,
        ),
        textBlock(detail),
        typeof turn === 'number' &&
          h(
            'button',
            { type: 'button', 'aria-haspopup': 'dialog', click: () => openTurn(conversation, turn) },
            'See what was sent',
          ),
      ),
    ),
    cases.length < total &&
      note(`This page holds ${whole(cases.length)} of these ${whole(total)}. findings.csv lists them all.`),
  ];
}

export function findingsView(model: PageModel): HTMLElement {
  const groups = (Object.keys(FINDING_KINDS) as FindingKind[]).flatMap((kind) => {
    const rows = model.rows.filter(({ findingKinds }) => findingKinds[kind]);
    const total = rows.reduce((sum, { findingKinds }) => sum + (findingKinds[kind] ?? 0), 0);
    const where =
      rows.length > 4 ? `${rows.length} strategies` : rows.map(({ strategy }) => strategy).join(', ');
    if (total === 0) return [];
    return folded(
      [
        badge(TONES[FINDING_KINDS[kind]], kind),
        ` ${FINDINGS[kind]} `,
        h('span', { class: 'faint' }, `${count(total, 'case')}, in ${where}`),
      ],
      () => casesOf(model, kind, total),
    );
  });
  return section(
    'findings',
    'Findings',
    'Faults seen in what a strategy sent. An invalid request (✕) or a hollow summary (!) rules the strategy out.',
    card('', '', groups.length > 0 ? groups : note('None: every request that was made passed the checks.')),
  );
}
