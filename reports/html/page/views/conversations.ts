import type { PageConversation, PageModel } from '../../page-data.ts';
import { remember } from '../address.ts';
import { conversations, overview, placeOf } from '../data.ts';
import { type Child, fill, h } from '../dom.ts';
import type { ChartBox } from '../parts/chart.ts';
import { keptSelect, type Option } from '../parts/controls.ts';
import { card, section } from '../parts/layout.ts';
import { linePicker } from '../parts/line-picker.ts';
import { billView } from './bill.ts';
import { contextMapView } from './context-map.ts';
import { contextSizeView } from './context-size.ts';

export function conversationsView(model: PageModel): Child {
  const own = conversations.filter((conversation) => conversation.model === model.name);
  // For each scenario and repeat, its conversations under every strategy.
  const plays = Map.groupBy(own, placeOf);
  if (plays.size === 0) return undefined;
  const charts = h('div');
  const mapHolder = h('div');
  const picker = linePicker(model, () => {
    for (const box of charts.querySelectorAll<ChartBox>('chart-box')) box.draw();
  });
  const acted = model.rows.filter(({ strategy, fired }) => fired && strategy !== overview.control);
  const usual = (acted.find((row) => row.strategy === model.recommendation?.strategy) ?? acted[0])?.strategy;

  function show(scenario: string): void {
    const played = plays.get(scenario) as PageConversation[];
    fill(charts, billView(model, played, picker), contextSizeView(model, played, picker));
    const map = h('div');
    const choose = (name: string): void => {
      const conversation = played.find(({ strategy }) => strategy === name) as PageConversation;
      if (conversation.calls.length > 0) picker.show(name);
      fill(map, contextMapView(conversation));
    };
    const names = played.map(({ strategy }) => strategy);
    const options = names.map((name): Option => [name, name]);
    const menu = keptSelect(
      'map',
      'Strategy',
      options,
      choose,
      names.find((name) => name === usual) ?? names.at(-1),
    );
    fill(
      mapHolder,
      card(
        'Context map',
        'What became of each message, oldest at the top, as the conversation went on. Pick a column to read it.',
        h('div', { class: 'controls' }, menu),
        map,
      ),
    );
  }
  // The conversation with most to send, under most strategies, shows them at work best.
  const weight = (played: readonly PageConversation[]): number =>
    played.reduce((sum, { calls }) => sum + calls.reduce((part, { tokens }) => part + tokens, 0), 0);
  const [longest] = [...plays]
    .map(([name, played]) => [name, weight(played)] as const)
    .reduce((a, b) => (b[1] > a[1] ? b : a));
  const options = [...plays.keys()].map((name): Option => [name, name]);
  const menu = keptSelect('scenario', 'Scenario', options, show, longest);
  // The request that the map was at means nothing in another scenario.
  menu.addEventListener('change', () => remember({ request: undefined }), { capture: true });
  return section(
    'conversations',
    'Conversations',
    'How each strategy shaped one conversation, and what that cost.',
    h('div', { class: 'controls' }, menu),
    picker.element,
    charts,
    mapHolder,
  );
}
