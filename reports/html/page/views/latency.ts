import type { Plugin } from 'chart.js';
import type { PageModel } from '../../page-data.ts';
import { type Child, h } from '../dom.ts';
import { duration, shortened } from '../format.ts';
import { chartBox } from '../parts/chart.ts';
import { card, section } from '../parts/layout.ts';
import { colour } from '../parts/theme.ts';

const BARS = [
  { key: 'latencyP50Ms', label: 'median', tint: 'accent' },
  { key: 'latencyP95Ms', label: '95th percentile', tint: 'whisker' },
] as const;

const figures: Plugin<'bar'> = {
  id: 'figures',
  afterDatasetsDraw(chart) {
    const { ctx } = chart;
    ctx.save();
    Object.assign(ctx, { fillStyle: colour('muted'), textBaseline: 'middle' });
    ctx.font = `11px ${getComputedStyle(chart.canvas).fontFamily}`;
    for (const [set, { data }] of chart.data.datasets.entries()) {
      for (const [at, { x, y }] of chart.getDatasetMeta(set).data.entries()) {
        if (data[at] !== null) ctx.fillText(duration(Number(data[at])), x + 5, y);
      }
    }
    ctx.restore();
  },
};

export function latencyView(model: PageModel): Child {
  const rows = model.rows.filter(({ latencyP50Ms }) => latencyP50Ms !== undefined);
  if (rows.length === 0) return undefined;
  const replayed = rows.some(({ sources }) => sources.replay > 0);
  return section(
    'latency',
    'Latency',
    [
      "How long a user waits for a turn, the strategy's own model calls included.",
      replayed && ' Replayed calls keep the time that was measured when they were recorded.',
    ],
    card(
      '',
      '',
      chartBox(
        'Latency for each strategy. "All figures" in the table of strategies holds the same.',
        40 + 38 * rows.length,
        () => ({
          type: 'bar',
          data: {
            labels: rows.map(({ strategy }) => strategy),
            datasets: BARS.map(({ key, label, tint }) => ({
              label,
              data: rows.map((row) => row[key] ?? null),
              backgroundColor: colour(tint),
              borderRadius: 2,
            })),
          },
          options: {
            indexAxis: 'y',
            events: [],
            layout: { padding: { right: 48 } },
            scales: {
              x: {
                ticks: {
                  maxTicksLimit: 6,
                  precision: 0,
                  maxRotation: 0,
                  callback: (value) => duration(Number(value)),
                },
              },
              y: {
                grid: { display: false },
                ticks: {
                  autoSkip: false,
                  color: colour('ink'),
                  callback: (_, at) => shortened(rows[at]?.strategy ?? '', innerWidth < 640 ? 18 : 48),
                },
              },
            },
          },
          plugins: [figures],
        }),
      ),
      h(
        'p',
        { class: 'legend' },
        h('span', { class: 'key cell median' }, 'median (upper bar)'),
        h('span', { class: 'key cell tail' }, '95th percentile (lower bar)'),
      ),
    ),
  );
}
