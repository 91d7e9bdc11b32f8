import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { packageFile } from '../../harness/input/package-file.ts';
import type { Analysis, Check } from '../analysis/analysis.ts';
import { keyOf } from '../analysis/key-of.ts';
import type { AnyConversation, AnyResults } from '../analysis/totals.ts';
import { detailOf } from './detail.ts';
import { overviewOf } from './overview.ts';

export const MAX_PAGE_BYTES = 8_000_000;
/** Characters of JSON before compression. It bounds the time to write the page, and to open it. */
const MAX_DETAIL = 20_000_000;
/** Ample for the markup below. */
const MARKUP_BYTES = 2000;

/** The conversations as gzipped JSON in base 64, in at most `bytes`. */
function packedDetail({ conversations }: AnyResults, checks: readonly Check[], bytes: number): string {
  const regressed = new Set(
    checks.flatMap(({ model, strategy, regressions }) =>
      (regressions?.probes ?? []).map(({ scenario, repeat }) => keyOf(scenario, model, strategy, repeat)),
    ),
  );
  const failedCheck = ({ scenario, model, strategy, repeat }: AnyConversation): boolean =>
    regressed.has(keyOf(scenario, model, strategy, repeat));
  for (let room = MAX_DETAIL; ;) {
    const json = JSON.stringify(detailOf(conversations, room, failedCheck));
    const packed = gzipSync(json, { level: 1 }).toString('base64');
    if (packed.length <= bytes || room <= 0) return packed;
    // Text that compresses badly.
    room = Math.floor((0.8 * Math.min(room, json.length) * bytes) / packed.length);
  }
}

/** report.html: one file that draws itself from the data in it and may load nothing. */
export function renderHtml(results: AnyResults, analysis: Analysis, checks: readonly Check[]): string {
  const script = readFileSync(packageFile('dist/page.js'), 'utf8');
  const style = readFileSync(packageFile('dist/page.css'), 'utf8');
  // Escaped, it can neither end the script element that holds it nor open a comment there.
  const overview = JSON.stringify(overviewOf(results, analysis, checks)).replaceAll('<', '\\u003c');
  const used = [script, style, overview].reduce((sum, part) => sum + Buffer.byteLength(part), MARKUP_BYTES);
  const detail = packedDetail(results, checks, MAX_PAGE_BYTES - used);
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
<script type="application/json" id="overview">${overview}</script>
<script type="application/gzip" id="detail">${detail}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}
