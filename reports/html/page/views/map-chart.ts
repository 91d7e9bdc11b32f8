import type { Chart, ChartDataset } from 'chart.js';
import { MISSES } from '../../page-data.ts';
import type { ShownProbe } from '../conversation.ts';
import { h } from '../dom.ts';
import { FATES, type Fate } from '../fates.ts';
import { whole } from '../format.ts';
import type { MapGrid } from '../map-grid.ts';
import { axisTitle, type ChartBox, chartBox, ticksAt } from '../parts/chart.ts';
import { colour } from '../parts/theme.ts';

const TILE = 6;
/** Cells of at least this many pixels get a gap between them. */
const SPACED = 7;

/** Each fate has a texture as well as a colour; the legend's are in the style sheet. */
function paintOf(fate: Fate, target: CanvasRenderingContext2D): CanvasPattern {
  const tile = h('canvas', { width: TILE, height: TILE });
  const ctx = tile.getContext('2d') as CanvasRenderingContext2D;
  ctx.fillStyle = colour(fate);
  ctx.fillRect(0, 0, TILE, TILE);
  ctx.fillStyle = colour('texture');
  if (fate === 'cleared') ctx.fillRect(2, 2, 2, 2);
  if (fate === 'summarised') for (let at = 0; at < TILE; at++) ctx.fillRect(at, TILE - 1 - at, 1, 1);
  return target.createPattern(tile, 'repeat') as CanvasPattern;
}

/** On the axes, request and message number n run from n - 0.5 to n + 0.5. */
const edgeOf = (chart: Chart, axis: 'x' | 'y', before: number): number =>
  Math.round(chart.scales[axis]?.getPixelForValue(before + 0.5) ?? 0);

function drawCells(chart: Chart, { columns, bandSize, written, history }: MapGrid): void {
  const { ctx, chartArea: area } = chart;
  const paints = FATES.map((fate) => paintOf(fate, ctx));
  const gapX = area.width / columns.length >= SPACED ? 1 : 0;
  const gapY = (area.height * bandSize) / history.length >= SPACED ? 1 : 0;
  for (const { from, to, bands } of columns) {
    const [left, right] = [edgeOf(chart, 'x', from), edgeOf(chart, 'x', to)];
    let start = 0;
    for (const [band, fate] of bands.entries()) {
      if (!gapY && bands[band + 1] === fate) continue;
      const top = edgeOf(chart, 'y', start * bandSize);
      const bottom = edgeOf(chart, 'y', Math.min((band + 1) * bandSize, written[to - 1] as number));
      ctx.fillStyle = paints[fate] as CanvasPattern;
      ctx.fillRect(left, top, right - left - gapX, Math.max(2, bottom - top - gapY));
      start = band + 1;
    }
  }
}

function drawCursor(chart: Chart, at: number): void {
  const { ctx, chartArea: area } = chart;
  const left = edgeOf(chart, 'x', at);
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour('ink'), lineWidth: 1.5 });
  ctx.strokeRect(left - 0.5, area.top - 1, Math.max(2, edgeOf(chart, 'x', at + 1) - left), area.height + 2);
  ctx.restore();
}

/** A mark where each probe's request meets its evidence. */
function probeMarks(
  { requests, history }: MapGrid,
  probes: readonly ShownProbe[],
): ChartDataset<'scatter'>[] {
  const columns = new Map(requests.map(({ index }, at) => [index, at + 1]));
  const rows = new Map(history.map((entry, at) => [entry, at + 1]));
  const marks = (missed: boolean) =>
    probes
      .filter(({ verdict }) => MISSES.includes(verdict) === missed)
      .flatMap(({ call = -1, evidenceEntries }) =>
        evidenceEntries.flatMap((entry) => {
          const [x, y] = [columns.get(call), rows.get(entry)];
          return x && y ? { x, y } : [];
        }),
      );
  const pointRadius = probes.length > 40 ? 3 : 5;
  return [
    {
      data: marks(true),
      pointRadius: pointRadius + 1,
      clip: 8,
      pointStyle: 'crossRot',
      borderWidth: 2.5,
      borderColor: colour('bad'),
    },
    {
      data: marks(false),
      pointRadius,
      clip: 8,
      backgroundColor: colour('surface'),
      borderColor: colour('ink'),
    },
    // Behind each cross, so that it stands out on any cell.
    {
      data: marks(true),
      pointRadius: pointRadius + 3,
      clip: 8,
      backgroundColor: colour('surface'),
      borderWidth: 0,
    },
  ];
}

/** A round step that gives at most ten ticks. */
function tickStep(length: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, length / 10)));
  return unit * ([1, 2, 5].find((each) => length / (each * unit) <= 10) ?? 10);
}

export function mapChart(
  grid: MapGrid,
  probes: readonly ShownProbe[],
  cursor: { readonly at: () => number; readonly move: (at: number) => void },
): ChartBox {
  const { requests, history } = grid;
  const turnStep = tickStep(requests.at(-1)?.turn ?? 1);
  const turnTicks = requests.flatMap(({ turn }, at) =>
    turn % turnStep === 0 && turn !== requests[at - 1]?.turn ? at + 1 : [],
  );
  const messageStep = tickStep(history.length);
  const messageTicks = history.map((_, at) => at + 1).filter((message) => message % messageStep === 0);
  const axis = (length: number, title: string, ticks: readonly number[]) => ({
    min: 0.5,
    max: length + 0.5,
    title: axisTitle(title),
    grid: { display: false },
    border: { display: false },
    afterBuildTicks: ticksAt(ticks),
  });

  const height = Math.min(420, 90 + 22 * history.length);
  return chartBox('Context map. The slider that follows reads out each request.', height, () => ({
    type: 'scatter',
    data: { datasets: probeMarks(grid, probes) },
    options: {
      events: ['click'],
      layout: { padding: { top: 4, right: 4 } },
      onClick: ({ x }, _, chart) =>
        cursor.move(Math.round(chart.scales.x?.getValueForPixel(x ?? 0) ?? 1) - 1),
      scales: {
        x: {
          ...axis(requests.length, 'Turn (a column for each request)', turnTicks),
          ticks: { maxRotation: 0, callback: (value) => whole(requests[Number(value) - 1]?.turn ?? 0) },
        },
        y: {
          ...axis(history.length, 'Message', messageTicks),
          reverse: true,
          ticks: { callback: (value) => whole(Number(value)) },
        },
      },
      plugins: { tooltip: { enabled: false } },
    },
    plugins: [
      {
        id: 'map',
        beforeDatasetsDraw: (chart) => {
          drawCells(chart, grid);
          drawCursor(chart, cursor.at());
        },
      },
    ],
  }));
}
