import { groupBy } from '../../../analysis/grouping.ts';
import type { PageConversation, PageModel } from '../../page-data.ts';
import { placeOf } from '../conversation.ts';
import { conversations, overview } from '../data.ts';
import { type Child, fill, h } from '../dom.ts';
import type { ChartBox } from '../parts/chart.ts';
import { type Option, select } from '../parts/controls.ts';
import { card, section } from '../parts/layout.ts';
import { linePicker } from '../parts/line-picker.ts';
import { contextMapView } from './context-map.ts';
import { contextSizeView } from './context-size.ts';

type Played = readonly PageConversation[];

/** For each scenario and repeat, its conversations under every strategy. */
function playsOf({ name }: PageModel): Played[] {
  const own = conversations.filter(({ model }) => model === name);
  return [...groupBy(own, ({ repeat, scenario }) => `${repeat} ${scenario}`).values()];
}

export function conversationsView(model: PageModel): Child {
  const plays = playsOf(model);
  if (plays.length === 0) return undefined;
  const sizeHolder = h('div');
  const mapHolder = h('div');
  const picker = linePicker(model, () => sizeHolder.querySelector<ChartBox>('chart-box')?.draw());
  const acted = model.rows.filter(({ strategy, fired }) => fired && strategy !== overview.control);
  let strategy = (acted.find((row) => row.strategy === model.recommendation?.strategy) ?? acted[0])?.strategy;

  function show(played: Played): void {
    const map = h('div');
    const first = played.find((each) => each.strategy === strategy) ?? (played.at(-1) as PageConversation);
    const options = played.map((each): Option<PageConversation> => [each, each.strategy]);
    const choose = (conversation: PageConversation): void => {
      strategy = conversation.strategy;
      if (conversation.calls.length > 0) picker.show(strategy);
      fill(map, contextMapView(conversation));
    };
    fill(map, contextMapView(first));
    fill(sizeHolder, contextSizeView(model, played, picker));
    fill(
      mapHolder,
      card(
        'Context map',
        'What became of each message, oldest at the top, as the conversation went on. Pick a column to read it.',
        h('div', { class: 'controls' }, select('Strategy', options, first, choose)),
        map,
      ),
    );
  }
  // The longest conversation shows the strategies at work best.
  const longest = plays.reduce((a, b) => ((b[0]?.calls.length ?? 0) > (a[0]?.calls.length ?? 0) ? b : a));
  show(longest);
  const options = plays.map((played): Option<Played> => [played, placeOf(played[0] as PageConversation)]);
  return section(
    'conversations',
    'Conversations',
    'How each strategy shaped the context, turn by turn.',
    h('div', { class: 'controls' }, select('Scenario', options, longest, show)),
    sizeHolder,
    mapHolder,
  );
}
