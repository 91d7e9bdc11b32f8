import type { Conversation } from '../../harness/results/results.ts';
import type { Analysis, Check, Row } from '../analysis/analysis.ts';
import { type AnyConversation, type AnyResults, wholeConversation } from '../analysis/totals.ts';
import { COLUMNS, FIGURE_NAMES, knownFigures } from '../overview/columns.ts';
import { cellOf } from '../overview/summary-table.ts';
import { orDash, percent, whole } from '../text/figures.ts';
import { conversationHead, turnBlocks } from './conversation.ts';
import { fitted, overview } from './summary.ts';
import { blocks, table } from './syntax.ts';

export const REPORT_LIMIT = 2_000_000;
/** Room for a few turns; with less, thousands of conversations would each show nothing but a title. */
const SMALLEST_SHARE = 20_000;
const SHOWN = 100;
/** Strategies side by side in one table. */
const ACROSS = 8;

/** A line for each figure, since there are more of them than fit across a page. */
function allFigures(rows: readonly Row[]): string {
  const tables = [...Map.groupBy(rows, ({ model }) => model)].flatMap(([model, own]) =>
    Array.from({ length: Math.ceil(own.length / ACROSS) }, (_, page) => {
      const some = own.slice(page * ACROSS, (page + 1) * ACROSS);
      return table(
        [model, ...some.map(({ strategy }) => strategy)],
        knownFigures(FIGURE_NAMES, own).map((name) => [
          COLUMNS[name].title,
          ...some.map((row) => cellOf(name, row)),
        ]),
      );
    }),
  );
  return tables.length ? blocks('## All figures', ...tables) : '';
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

const CUT = blocks('*Cut: the later turns are in calls.csv and results.json.*');

function transcriptOf(conversation: Conversation, bytes: number): string {
  const head = conversationHead(conversation);
  return head + [...fitted(turnBlocks(conversation), bytes - Buffer.byteLength(head), CUT)].join('');
}

/**
 * The transcript of a conversation that hides most of its turns, if any share holds it whole; otherwise empty.
 * Thousands of these fit the report, and reading each back for so little would take long.
 */
export function shortTranscript(conversation: Conversation): string {
  const { turns } = conversation;
  if (10 * turns.filter(({ hidden }) => !hidden).length > turns.length) return '';
  const text = transcriptOf(conversation, SMALLEST_SHARE);
  return text.endsWith(CUT) ? '' : text;
}

/** Each conversation may use an equal share of the room that is left, so a long one cannot crowd out the rest. */
function* transcripts(conversations: readonly AnyConversation[], limit: number): Generator<string> {
  let room = limit;
  for (const [place, conversation] of conversations.entries()) {
    const share = Math.max(SMALLEST_SHARE, room / (conversations.length - place));
    const short = 'part' in conversation && Buffer.from(conversation.part('transcript')).toString();
    const text = short || transcriptOf(wholeConversation(conversation), share);
    room -= Buffer.byteLength(text);
    yield text;
  }
}

export function reportMarkdown(
  results: AnyResults,
  analysis: Analysis,
  checks: readonly Check[],
): Iterable<string> {
  const mark = '*Cut at the size limit: the rest is in the CSV files and results.json.*\n';
  const start = [
    blocks('# ctxbench report'),
    ...overview(results, analysis, checks, SHOWN),
    allFigures(analysis.rows),
    categories(analysis.rows),
    blocks('## Conversations'),
  ];
  function* chunks(): Generator<string> {
    yield* start;
    yield* transcripts(results.conversations, REPORT_LIMIT - Buffer.byteLength(start.join('') + mark));
  }
  return fitted(chunks(), REPORT_LIMIT, mark);
}
