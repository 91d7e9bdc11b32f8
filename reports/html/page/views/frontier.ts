import type { Chart, Plugin } from 'chart.js';
import type { Interval } from '../../../analysis/analysis.ts';
import type { PageModel, PageRow } from '../../page-data.ts';
import { overview } from '../data.ts';
import { h } from '../dom.ts';
import { capital, compact, rate, shortened, usd, whole } from '../format.ts';
import { axisTitle, chartBox, rateAxis } from '../parts/chart.ts';
import { card, note } from '../parts/layout.ts';
import { colour } from '../parts/theme.ts';
import { isPick } from './strategy-table.ts';

interface Spot {
  readonly row: PageRow;
  readonly x: number;
  readonly y: number;
  readonly interval: Interval;
  readonly pick: boolean;
}

type Box = readonly [left: number, top: number, width: number, height: number];

/** With more spots than this, those off the frontier go unnamed. */
const CROWDED = 14;

const overlap = (a: Box, b: Box): boolean =>
  a[0] < b[0] + b[2] && b[0] < a[0] + a[2] && a[1] < b[1] + b[3] && b[1] < a[1] + a[3];

const pixelOf = ({ scales }: Chart, x: number, y: number): [number, number] => [
  scales.x?.getPixelForValue(x) ?? 0,
  scales.y?.getPixelForValue(y) ?? 0,
];

/** A short line from a spot to its name, which may have had to stand nearer to another. */
function drawLeader(
  ctx: CanvasRenderingContext2D,
  x: number,
  y: number,
  [left, top, width, height]: Box,
): void {
  Object.assign(ctx, { lineWidth: 1, strokeStyle: colour('muted') });
  const [toX, toY] = [left > x ? left - 2 : left + width + 2, top + height / 2];
  const clear = 6 / Math.hypot(toX - x, toY - y);
  ctx.beginPath();
  ctx.moveTo(x + (toX - x) * clear, y + (toY - y) * clear);
  ctx.lineTo(toX, toY);
  ctx.stroke();
}

/** Names each spot on a side that is free, the most important first; the rest have tooltips. */
function drawNames(chart: Chart, spots: readonly Spot[]): void {
  const { ctx, chartArea: area } = chart;
  const taken: Box[] = spots.map(({ x, y }) => {
    const [left, top] = pixelOf(chart, x, y);
    return [left - 6, top - 6, 12, 12];
  });
  const weight = ({ pick, row }: Spot): number =>
    pick ? 0 : row.strategy === overview.control ? 1 : row.onFrontier ? 2 : 3;
  for (const spot of spots.toSorted((a, b) => weight(a) - weight(b))) {
    if (spots.length > CROWDED && weight(spot) === 3) break;
    const name = shortened(spot.row.strategy, 30);
    ctx.font = `${spot.pick ? 600 : 400} 12px ${getComputedStyle(chart.canvas).fontFamily}`;
    const { width } = ctx.measureText(name);
    const [x, y] = pixelOf(chart, spot.x, spot.y);
    const box = [3, -17, -7, 16, -30]
      .flatMap((rise): Box[] => [x + 14, x - 14 - width].map((left) => [left, y + rise, width, 14]))
      .find(
        (each) =>
          each[0] > area.left &&
          each[0] + width < chart.width &&
          !taken.some((other) => overlap(each, other)),
      );
    if (!box) continue;
    taken.push(box);
    Object.assign(ctx, {
      textBaseline: 'top',
      lineWidth: 4,
      lineJoin: 'round',
      strokeStyle: colour('surface'),
    });
    ctx.fillStyle = colour(weight(spot) < 3 ? 'ink' : 'muted');
    ctx.strokeText(name, box[0], box[1] + 1);
    ctx.fillText(name, box[0], box[1] + 1);
    drawLeader(ctx, x, y, box);
  }
}

const annotations = (spots: readonly Spot[]): Plugin<'scatter'> => ({
  id: 'annotations',
  beforeDatasetsDraw(chart) {
    chart.ctx.fillStyle = colour('whisker');
    for (const { x, interval } of spots) {
      const [left, top] = pixelOf(chart, x, interval.high);
      chart.ctx.fillRect(left - 1, top, 2, pixelOf(chart, x, interval.low)[1] - top);
    }
  },
  afterDatasetsDraw(chart) {
    chart.ctx.save();
    drawNames(chart, spots);
    chart.ctx.restore();
  },
});

export function frontierView(model: PageModel): HTMLElement {
  const { quality = 'retention', expense = 'tokens' } = model.recommendation ?? {};
  // One that never fired would only hide the control, which it equals.
  const acted = model.rows.filter(({ fired, strategy }) => fired || strategy === overview.control);
  const spots = acted.flatMap((row): Spot | [] => {
    const tokens = row.inputTokens === undefined ? undefined : row.inputTokens + (row.overheadTokens ?? 0);
    const x = expense === 'cost' ? row.costPer1000Usd : tokens && tokens / row.conversations;
    const interval = row[quality];
    return x === undefined || !interval
      ? []
      : { row, x, y: interval.value, interval, pick: isPick(model, row) };
  });
  const title = `${capital(quality)} against ${expense}`;
  if (spots.length === 0) return card(title, '', note('No probe was scored, so there is nothing to plot.'));
  const unit =
    expense === 'cost' ? 'Cost per 1,000 conversations' : 'Input and overhead tokens per conversation';
  const groups = [
    spots.filter(({ pick }) => pick),
    spots.filter(({ row }) => row.onFrontier).sort((a, b) => a.x - b.x),
    spots.filter(({ row }) => !row.onFrontier && !row.unranked),
    spots.filter(({ row }) => row.unranked),
  ];
  const styles = () => [
    {
      pointStyle: 'rectRot',
      pointRadius: 9,
      backgroundColor: colour('good'),
      borderColor: colour('surface'),
    },
    { showLine: true, borderWidth: 1.5, backgroundColor: colour('accent'), borderColor: colour('accent') },
    { borderWidth: 1.5, backgroundColor: colour('surface'), borderColor: colour('muted') },
    { pointStyle: 'crossRot', pointRadius: 9, borderWidth: 2, borderColor: colour('bad') },
  ];
  const describe = ({ row, x, interval: { value, low, high } }: Spot): string =>
    `${row.strategy}: ${rate(value)} (${rate(low)} to ${rate(high)}), ${expense === 'cost' ? usd(x) : `${whole(x)} tokens`}`;
  return card(
    title,
    'Higher and further left is better. The frontier joins the strategies that no other beats on both counts.',
    chartBox(`${title}. The table of strategies holds the same figures.`, 360, () => ({
      type: 'scatter',
      data: {
        datasets: styles().map((style, at) => ({
          pointRadius: 5,
          pointHoverRadius: 8,
          clip: false,
          ...style,
          data: (groups[at] as Spot[]).map(({ x, y }) => ({ x, y })),
        })),
      },
      options: {
        scales: {
          x: {
            beginAtZero: true,
            grace: '8%',
            title: axisTitle(unit),
            ticks: {
              maxTicksLimit: 7,
              callback: (value) =>
                expense === 'cost' ? usd(Number(value)).replace(/\.0+$/, '') : compact(Number(value)),
            },
          },
          y: rateAxis(capital(quality)),
        },
        plugins: {
          tooltip: {
            displayColors: false,
            filter: ({ datasetIndex }) => datasetIndex > 0,
            callbacks: {
              label: ({ datasetIndex, dataIndex }) => describe(groups[datasetIndex]?.[dataIndex] as Spot),
            },
          },
        },
      },
      plugins: [annotations(spots)],
    })),
    h(
      'p',
      { class: 'legend' },
      spots.some(({ pick }) => pick) && h('span', { class: 'key diamond' }, 'recommended'),
      h('span', { class: 'key disc' }, 'on the frontier'),
      h('span', { class: 'key ring' }, 'off it'),
      spots.some(({ row }) => row.unranked) && h('span', { class: 'key cross' }, 'ruled out: see the table'),
      h('span', { class: 'key whisker' }, '95% interval'),
    ),
  );
}
