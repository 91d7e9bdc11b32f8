import type { ChartDataset } from 'chart.js';
import type { PageConversation, PageModel } from '../../page-data.ts';
import { callsOf } from '../conversation.ts';
import { h } from '../dom.ts';
import { compact, rate, whole } from '../format.ts';
import { axisTitle, chartBox } from '../parts/chart.ts';
import { checkbox } from '../parts/controls.ts';
import { card } from '../parts/layout.ts';
import type { LinePicker } from '../parts/line-picker.ts';
import { colour } from '../parts/theme.ts';

/** More markers than this on a line would hide it. */
const MAX_MARKERS = 40;

interface Size {
  readonly x: number;
  readonly y: number;
  readonly firedAt?: number;
}

/** The largest request of each turn. */
function sizesOf(conversation: PageConversation): Size[] {
  const sizes = new Map<number, Size>();
  for (const { purpose, turn, tokens, firedAtTokens } of callsOf(conversation)) {
    if (purpose !== 'reply') continue;
    const before = sizes.get(turn);
    sizes.set(turn, {
      x: turn,
      y: Math.max(tokens, before?.y ?? 0),
      firedAt: firedAtTokens ?? before?.firedAt,
    });
  }
  return [...sizes.values()];
}

const firings = (sizes: readonly Size[]): number =>
  sizes.filter(({ firedAt }) => firedAt !== undefined).length;

function markerRadii(sizes: readonly Size[]): number[] {
  const every = Math.ceil(firings(sizes) / MAX_MARKERS);
  let fired = 0;
  return sizes.map(({ firedAt }) =>
    (firedAt !== undefined && fired++ % every === 0) || sizes.length === 1 ? 4 : 0,
  );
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
  const lastTurn = all.reduce((most, { x }) => Math.max(most, x), 2);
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
              const { x, y, firedAt } = raw as Size;
              const fired = firedAt === undefined ? '' : `; fired at ${whole(firedAt)}`;
              return `${dataset.label}, turn ${whole(x)}: ${whole(y)} tokens${fired}`;
            },
          },
        },
      },
    },
  }));
  const windowKey = h('span', { class: 'key limit', hidden: !showWindow }, 'context window');
  const thinned = [...sizes.values()].some((line) => firings(line) > MAX_MARKERS);
  const share = contextWindow
    ? `${rate(peak / contextWindow)} of the window of ${whole(contextWindow)}`
    : "and the model's window is not known";
  return card(
    'Context size for each turn',
    `The largest request was ${whole(peak)} tokens, ${share}.`,
    box,
    picker.element,
    h(
      'p',
      { class: 'legend' },
      h(
        'span',
        { class: 'key triangle' },
        'the strategy fired',
        thinned && ` (at most ${MAX_MARKERS} marks a line)`,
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
