import type { Conversation, Results } from '../../harness/results/results.ts';
import type { Analysis, Check, Row } from '../analysis/analysis.ts';
import { dollars, orDash, percent, whole } from '../text/figures.ts';
import { conversationHead, turnBlocks } from './conversation.ts';
import { fitted, overview } from './summary.ts';
import { blocks, table } from './syntax.ts';

export const REPORT_LIMIT = 2_000_000;
/** Room for a few turns; with less, thousands of conversations would each show nothing but a title. */
const SMALLEST_SHARE = 20_000;
const SHOWN = 100;

function costs(rows: readonly Row[]): string {
  const share = (pct: number): string => percent(pct / 100);
  const headers = [
    'Strategy',
    'Model',
    'Input',
    'Output',
    'Overhead',
    'Untrimmable',
    'Cached',
    'Prefix breaks',
    'Cost',
    'Without cache',
    '1,000 conversations',
  ];
  const cells = rows.map((row) => [
    row.strategy,
    row.model,
    ...[row.inputTokens, row.outputTokens, row.overheadTokens].map((count) => orDash(count, whole)),
    ...[row.untrimmablePct, row.cachedPct].map((pct) => orDash(pct, share)),
    whole(row.prefixBreaks),
    ...[row.costUsd, row.uncachedCostUsd, row.costPer1000Usd].map((usd) => orDash(usd, dollars)),
  ]);
  return rows.length ? blocks('## Tokens and cost', table(headers, cells)) : '';
}

function categories(rows: readonly Row[]): string {
  const cells = rows.flatMap(({ strategy, model, byCategory }) =>
    byCategory.map(({ label, probes, recall, retention }) => [
      strategy,
      model,
      label,
      whole(probes),
      orDash(recall, percent),
      orDash(retention, percent),
    ]),
  );
  if (cells.length === 0) return '';
  return blocks(
    '## By category',
    table(['Strategy', 'Model', 'Category', 'Probes', 'Recall', 'Retention'], cells.slice(0, 10 * SHOWN)),
    cells.length > 10 * SHOWN && '*Cut: the rest is in categories.csv.*',
  );
}

/** Each conversation may use an equal share of the room that is left, so a long one cannot crowd out the rest. */
function* transcripts(conversations: readonly Conversation[], limit: number): Generator<string> {
  let room = limit;
  for (const [place, conversation] of conversations.entries()) {
    const share = Math.max(SMALLEST_SHARE, room / (conversations.length - place));
    const head = conversationHead(conversation);
    const mark = blocks('*Cut: the later turns are in calls.csv and results.json.*');
    const text = head + [...fitted(turnBlocks(conversation), share - Buffer.byteLength(head), mark)].join('');
    room -= Buffer.byteLength(text);
    yield text;
  }
}

export function reportMarkdown(
  results: Results,
  analysis: Analysis,
  checks: readonly Check[],
): Iterable<string> {
  const mark = '*Cut at the size limit: the rest is in the CSV files and results.json.*\n';
  const start = [
    blocks('# ctxbench report'),
    ...overview(results, analysis, checks, SHOWN),
    costs(analysis.rows),
    categories(analysis.rows),
    blocks('## Conversations'),
  ];
  function* chunks(): Generator<string> {
    yield* start;
    yield* transcripts(results.conversations, REPORT_LIMIT - Buffer.byteLength(start.join('') + mark));
  }
  return fitted(chunks(), REPORT_LIMIT, mark);
}
