import { MISSES, type PageConversation } from '../../page-data.ts';
import { callsOf, entriesOf, probesOf, requestOf, type ShownCall } from '../conversation.ts';
import { type Child, fill, h } from '../dom.ts';
import { FATES, fateAt, fatesOf } from '../fates.ts';
import { count, whole } from '../format.ts';
import { mapGrid } from '../map-grid.ts';
import { badge, folded, note, pagedList } from '../parts/layout.ts';
import { nameOf } from '../parts/messages.ts';
import { probeList } from '../parts/probes.ts';
import { openTurn } from '../parts/turn-dialog.ts';
import { SOURCE_WORDS } from '../wording.ts';
import { mapChart } from './map-chart.ts';

const SHOWN_FATES = FATES.toReversed();

function outcomeNote({ outcome }: PageConversation): Child {
  if (outcome?.kind === 'error')
    return note(badge('bad', `Error at turn ${outcome.turn}`), ' ', outcome.message);
  return outcome && note(badge('plain', 'not applicable'), ' ', outcome.reason);
}

export function contextMapView(conversation: PageConversation): Child {
  const entries = entriesOf(conversation);
  const calls = callsOf(conversation);
  const probes = probesOf(conversation);
  const grid = mapGrid(entries, calls);
  const { requests, history, written, bandSize, columns } = grid;
  if (requests.length === 0) return outcomeNote(conversation) ?? note('No request was made.');

  function eventsOf({ firedAtTokens, brokePrefixAt }: ShownCall): string {
    const broke = brokePrefixAt === undefined ? undefined : entries[brokePrefixAt];
    return [
      firedAtTokens === undefined ? '' : `The strategy fired at ${count(firedAtTokens, 'token')}. `,
      broke ? `The cache prefix broke at ${nameOf(broke)}.` : '',
    ].join('');
  }
  const open = ({ turn, index }: ShownCall): void => openTurn(conversation, turn, index);

  const firstMiss = probes.find(({ verdict }) => MISSES.includes(verdict));
  const start = requests.findIndex(({ index }) => index === firstMiss?.call);
  const slider = h('input', {
    type: 'range',
    'aria-label': 'Request',
    max: requests.length - 1,
    value: start === -1 ? requests.length - 1 : start,
    input: () => move(slider.valueAsNumber),
  });
  const chosen = (): ShownCall => requests[slider.valueAsNumber] as ShownCall;
  const readout = h('div', { class: 'readout', 'aria-live': 'polite' });
  const box = mapChart(grid, probes, { at: () => slider.valueAsNumber, move });
  function move(at: number): void {
    slider.valueAsNumber = at;
    const call = chosen();
    const fates = fatesOf(entries, requestOf(calls, call.index));
    const past = history.slice(0, written[slider.valueAsNumber]).map((entry) => fateAt(fates, entry));
    const shares = SHOWN_FATES.flatMap((fate) => {
      const messages = past.filter((each) => each === fate).length;
      return messages > 0 ? `${whole(messages)} ${fate}` : [];
    });
    slider.ariaValueText = `Turn ${call.turn}`;
    fill(
      readout,
      h('strong', {}, `Turn ${whole(call.turn)}${call.aside ? ', an aside' : ''}: `),
      `${count(call.tokens, 'token')}, ${SOURCE_WORDS[call.source].label}. `,
      `Of ${count(past.length, 'message')} so far: ${shares.join(', ') || 'none'}. `,
      h('span', { class: 'faint' }, eventsOf(call)),
    );
    box.chart?.draw();
  }
  move(slider.valueAsNumber);

  const events = requests.filter((call) => (call.firedAtTokens ?? call.brokePrefixAt) !== undefined);
  const step = columns[0]?.to ?? 1;
  return [
    outcomeNote(conversation),
    box,
    h(
      'p',
      { class: 'legend' },
      SHOWN_FATES.map((fate) => h('span', { class: `key cell ${fate}` }, fate)),
      probes.length > 0 && [
        h('span', { class: 'key cross' }, 'evidence of a miss'),
        h('span', { class: 'key ring' }, 'evidence of another probe'),
      ],
    ),
    (bandSize > 1 || step > 1) &&
      note(
        step > 1 && `One request in ${whole(step)} is drawn. `,
        bandSize > 1 &&
          `A band is ${whole(bandSize)} messages, and shows as cleared or kept if any of them is. `,
        'The slider gives exact counts.',
      ),
    slider,
    h(
      'div',
      { class: 'cursor' },
      readout,
      h(
        'button',
        { type: 'button', 'aria-haspopup': 'dialog', click: () => open(chosen()) },
        'See what was sent',
      ),
    ),
    events.length > 0 &&
      folded(`Firings and prefix breaks (${whole(events.length)})`, () =>
        pagedList(events, (call) =>
          h(
            'button',
            { type: 'button', class: 'event', 'aria-haspopup': 'dialog', click: () => open(call) },
            h('strong', {}, `Turn ${whole(call.turn)}: `),
            `${count(call.tokens, 'token')} sent. ${eventsOf(call)}`,
          ),
        ),
      ),
    probes.length > 0 && folded(`Probes (${whole(probes.length)})`, () => probeList(probes)),
  ];
}
