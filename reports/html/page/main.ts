import type { PageModel } from '../page-data.ts';
import { overview } from './data.ts';
import { fill, h } from './dom.ts';
import { capital } from './format.ts';
import { redrawCharts } from './parts/chart.ts';
import { section } from './parts/layout.ts';
import { themeButton } from './parts/theme.ts';
import { breakdownsView } from './views/breakdowns.ts';
import { comparisonsView } from './views/comparisons.ts';
import { conversationsView } from './views/conversations.ts';
import { findingsView } from './views/findings.ts';
import { frontierView } from './views/frontier.ts';
import { latencyView } from './views/latency.ts';
import { missesView } from './views/misses.ts';
import { alertsView, modelPicker, recommendationView } from './views/recommendation.ts';
import { checksView, notesView } from './views/run-notes.ts';
import { strategyTable } from './views/strategy-table.ts';

const nav = h('nav', { 'aria-label': 'Sections' });
const report = h('div');

function show(model: PageModel | undefined): void {
  fill(
    report,
    model && [
      h('section', { id: 'summary' }, recommendationView(model), alertsView(), strategyTable(model)),
      section('trade-off', 'Trade-off', '', frontierView(model), comparisonsView(model)),
      breakdownsView(model),
      missesView(model),
      conversationsView(model),
      latencyView(model),
      findingsView(model),
    ],
    checksView(),
    notesView(),
  );
  fill(
    nav,
    [...report.children].map(({ id }) => h('a', { href: `#${id}` }, capital(id))),
  );
}

document.body.prepend(
  h('header', { class: 'bar' }, h('div', {}, h('strong', {}, 'ctxbench'), nav, themeButton(redrawCharts))),
  h('main', {}, modelPicker(show), report),
);
show(overview.models[0]);
