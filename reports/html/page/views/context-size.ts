import type { ChartDataset } from 'chart.js';
import type { Source } from '../../../../harness/results/results.ts';
import type { PageConversation, PageModel } from '../../page-data.ts';
import { h } from '../dom.ts';
import { compact, rate, whole } from '../format.ts';
import { axisTitle, chartBox, MAX_MARKS, thinned } from '../parts/chart.ts';
import { checkbox } from '../parts/controls.ts';
import { card } from '../parts/layout.ts';
import type { LinePicker } from '../parts/line-picker.ts';
import { colour } from '../parts/theme.ts';
import { SOURCE_WORDS } from '../wording.ts';

interface Size {
  readonly x: number;
  readonly y: number;
  readonly firedAt?: number;
  readonly source?: Source;
}

/** The requests of one turn, such as an agent's tool rounds, are spread evenly up to the next turn. */
function sizesOf(conversation: PageConversation): Size[] {
  const requests = conversation.calls.filter(({ purpose }) => purpose === 'reply');
  return [...Map.groupBy(requests, ({ turn }) => turn).values()].flatMap((inTurn) =>
    inTurn.map(({ turn, tokens, firedAtTokens, source }, at) => ({
      x: turn + at / inTurn.length,
      y: tokens,
      firedAt: firedAtTokens,
      source,
    })),
  );
}

const firings = (sizes: readonly Size[]): Size[] => sizes.filter(({ firedAt }) => firedAt !== undefined);

function markerRadii(sizes: readonly Size[]): number[] {
  const marked = new Set(thinned(firings(sizes)));
  return sizes.map((size) => (marked.has(size) || sizes.length === 1 ? 4 : 0));
}

/** `played` holds one scenario under each strategy. */
export function contextSizeView(
  { contextWindow }: PageModel,
  played: readonly PageConversation[],
  picker: LinePicker,
): HTMLElement {
  const sizes = new Map(played.map((conversation) => [conversation.strategy, sizesOf(conversation)]));
  const all = [...sizes.values()].flat();
  const peak = all.reduce((most, { y }) => Math.max(most, y), 0);
  const lastTurn = all.reduce((most, { x }) => Math.max(most, Math.ceil(x)), 2);
  // A window far above the conversation would flatten every line.
  let showWindow = contextWindow !== undefined && contextWindow <= 2 * peak;
  const windowLine = (y: number): ChartDataset<'scatter'> => ({
    label: 'context window',
    data: [1, lastTurn].map((x) => ({ x, y })),
    borderColor: colour('bad'),
    backgroundColor: colour('bad'),
    borderWidth: 3,
    pointRadius: 0,
  });
  const box = chartBox('Context size for each turn', 300, () => ({
    type: 'scatter',
    data: {
      datasets: [
        ...picker.lines().flatMap((line) => {
          const data = sizes.get(line.label);
          return data
            ? { ...line, data, borderWidth: 2, pointStyle: 'triangle', pointRadius: markerRadii(data) }
            : [];
        }),
        ...(showWindow && contextWindow ? [windowLine(contextWindow)] : []),
      ],
    },
    options: {
      parsing: false,
      datasets: { scatter: { showLine: true, clip: 8 } },
      interaction: { mode: 'nearest', intersect: false },
      scales: {
        x: {
          min: 1,
          max: lastTurn,
          title: axisTitle('Turn'),
          grid: { display: false },
          ticks: { precision: 0, maxRotation: 0 },
        },
        y: {
          beginAtZero: true,
          grace: '5%',
          title: axisTitle('Input tokens'),
          ticks: { maxTicksLimit: 6, callback: (value) => compact(Number(value)) },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            label: ({ dataset, raw }) => {
              const { x, y, firedAt, source } = raw as Size;
              const how = source ? `, ${SOURCE_WORDS[source].label}` : '';
              const fired = firedAt === undefined ? '' : `; fired at ${whole(firedAt)}`;
              return `${dataset.label}, turn ${whole(Math.floor(x))}: ${whole(y)} tokens${how}${fired}`;
            },
          },
        },
      },
    },
  }));
  const windowKey = h('span', { class: 'key limit', hidden: !showWindow }, 'context window');
  const isThinned = [...sizes.values()].some((line) => firings(line).length > MAX_MARKS);
  const mixed = new Set(all.map(({ source }) => source === 'estimate')).size > 1;
  const share = contextWindow
    ? `${rate(peak / contextWindow)} of the window of ${whole(contextWindow)}`
    : "and the model's window is not known";
  return card(
    'Context size for each turn',
    [
      `The largest request was ${whole(peak)} tokens, ${share}.`,
      mixed && " Unsent turns are estimated, so a line may step where the provider's counts begin.",
    ],
    box,
    h(
      'p',
      { class: 'legend' },
      h(
        'span',
        { class: 'key triangle' },
        'the strategy fired',
        isThinned && ` (at most ${MAX_MARKS} marks a line)`,
      ),
      windowKey,
      contextWindow !== undefined &&
        checkbox('Show the context window', showWindow, (checked) => {
          showWindow = checked;
          windowKey.hidden = !checked;
          box.draw();
        }),
    ),
  );
}
