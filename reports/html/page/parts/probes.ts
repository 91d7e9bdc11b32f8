import type { Verdict } from '../../page-data.ts';
import { callsOf, entriesOf, placeOf, requestOf, type ShownEntry, type ShownProbe } from '../conversation.ts';
import { preview } from '../data.ts';
import { type Child, h } from '../dom.ts';
import { fateAt, fatesOf } from '../fates.ts';
import { whole } from '../format.ts';
import { EVIDENCE, VERDICTS } from '../wording.ts';
import { openDialog } from './dialog.ts';
import { badge, note, pagedList } from './layout.ts';
import { messageCard, requestView, textBlock } from './messages.ts';

export function verdictBadge(verdict: Verdict): HTMLElement {
  const { tone, label, meaning } = VERDICTS[verdict];
  return badge(tone, label, meaning);
}

function factsOf({ question, expected, answer, reason, evidence, lostAtTurn }: ShownProbe): HTMLElement {
  const left = lostAtTurn === undefined ? '' : `. It left the context at turn ${whole(lostAtTurn)}`;
  const facts: [string, Child][] = [
    ['Question', textBlock(question)],
    ['Expected', textBlock(expected)],
    [
      'Answer',
      answer === undefined ? h('span', { class: 'faint' }, 'No model was asked.') : textBlock(answer),
    ],
    ['Reason', reason !== undefined && textBlock(reason)],
    ['Evidence', evidence === undefined ? 'This probe has none.' : `${EVIDENCE[evidence]}${left}.`],
  ];
  return h(
    'dl',
    { class: 'facts' },
    facts.map(([name, value]) => value && [h('dt', {}, name), h('dd', {}, value)]),
  );
}

export function openProbe(probe: ShownProbe): void {
  const { conversation, evidenceEntries, verdict } = probe;
  const entries = entriesOf(conversation);
  const calls = callsOf(conversation);
  const call = probe.call === undefined ? undefined : calls[probe.call];
  const request = call ? requestOf(calls, call.index) : [];
  const fates = fatesOf(entries, request);
  const expected = preview(probe.expected, Number.POSITIVE_INFINITY);
  const evidence = evidenceEntries.map((place) => {
    const fate = fateAt(fates, place);
    const tag = call && badge(fate === 'kept' ? 'good' : fate === 'dropped' ? 'bad' : 'warn', fate);
    return messageCard(entries[place] as ShownEntry, { evidence: true, expected, tag });
  });
  openDialog(
    conversation,
    probe.turn,
    h('p', {}, verdictBadge(verdict), ' ', VERDICTS[verdict].meaning),
    factsOf(probe),
    evidence.length > 0 && [h('h3', {}, 'The evidence'), h('ol', { class: 'messages' }, evidence)],
    call
      ? requestView(entries, call, request, { evidenceEntries, expected })
      : note('No request was made for this probe.'),
  );
}

export const probeList = (probes: readonly ShownProbe[]): HTMLElement =>
  pagedList(probes, (probe) => {
    const { conversation, turn, question, expected, answer, lostAtTurn, verdict } = probe;
    return h(
      'button',
      { type: 'button', class: 'probe', 'aria-haspopup': 'dialog', click: () => openProbe(probe) },
      h('span', { class: 'probe-verdict' }, verdictBadge(verdict)),
      h(
        'span',
        { class: 'probe-words' },
        h('strong', {}, preview(question)),
        h(
          'span',
          { class: 'faint' },
          `Expected “${preview(expected, 60)}”`,
          answer !== undefined && `, got “${preview(answer, 90)}”`,
        ),
      ),
      h(
        'span',
        { class: 'probe-place' },
        h('span', {}, conversation.strategy),
        h(
          'span',
          { class: 'faint' },
          `${placeOf(conversation)} · turn ${whole(turn)}`,
          lostAtTurn !== undefined && ` · left at turn ${whole(lostAtTurn)}`,
        ),
      ),
    );
  });
