import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../harness/input/package-file.ts';
import type { Results } from '../../harness/results/results.ts';
import type { Analysis, Check } from '../analysis/analysis.ts';
import { fitConversations } from './fit-conversations.ts';
import { overviewOf } from './overview.ts';
import { scriptJson } from './script-json.ts';

export const MAX_PAGE_BYTES = 8_000_000;
/** Ample for the markup below. */
const MARKUP_BYTES = 2000;

/** report.html: one file that draws itself from the data in it and may load nothing. */
export function renderHtml(results: Results, analysis: Analysis, checks: readonly Check[]): string {
  const script = readFileSync(packageFile('dist/page.js'), 'utf8');
  const style = readFileSync(packageFile('dist/page.css'), 'utf8');
  const overview = scriptJson(overviewOf(results, analysis, checks));
  const used = [script, style, overview].reduce((sum, part) => sum + Buffer.byteLength(part), MARKUP_BYTES);
  const { conversations, texts } = fitConversations(results.conversations, MAX_PAGE_BYTES - used);
  const digest = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ctxbench report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. report.md and summary.csv, in the same folder, hold its figures.</noscript>
<script type="application/json" id="data">{"overview":${overview},"conversations":${conversations},"texts":${texts}}</script>
<script>${script}</script>
</body>
</html>
`;
}
