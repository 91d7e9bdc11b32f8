import { analyse } from '../../../reports/analysis/analyse.ts';
import { renderHtml } from '../../../reports/html/render-html.ts';

export const render = (results, checks = []) => renderHtml(results, analyse(results), checks);

export const dataOf = (html) => JSON.parse(html.match(/ id="data">(.*?)<\/script>/s)[1]);
