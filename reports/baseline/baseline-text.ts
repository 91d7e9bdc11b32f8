import { isFailedSummary, isFinished } from '../analysis/cell.ts';
import type { AnyResults } from '../analysis/totals.ts';
import { listed } from '../text/plain.ts';
import { type BaselineRow, FORMAT, VERSION } from './baseline.ts';
import { modeOf, rowKey, snapshot } from './snapshot.ts';

/** A line for each figure and each probe, so that a diff shows just what changed. */
function rowText({ scenario, model, strategy, probes, ...figures }: BaselineRow): string {
  const members = (object: object): string[] =>
    Object.entries(object).flatMap(([key, value]) =>
      value === undefined ? [] : `"${key}": ${JSON.stringify(value)}`,
    );
  const probeLines = probes.map((probe) => `\n        { ${members(probe).join(', ')} }`);
  const lines = [
    members({ scenario, model, strategy }).join(', '),
    ...members(figures),
    `"probes": [${probeLines.join(',')}${probes.length ? '\n      ' : ''}]`,
  ];
  return `    {\n      ${lines.join(',\n      ')}\n    }`;
}

/** Why a run must not become the standard for later ones. */
export function whyNoBaseline({ conversations }: AnyResults): string | undefined {
  if (conversations.some(({ outcome }) => outcome.kind === 'error')) return 'the run had errors';
  if (!conversations.some(isFinished)) return 'nothing ran';
  const idle = conversations.filter(({ findings }) => findings.some(isFailedSummary));
  const names = [...new Set(idle.map(({ strategy }) => strategy))];
  return names.length ? `the summariser of ${listed(names)} gave no summary` : undefined;
}

/** The text of a baseline file. Rows are sorted by name, so reordering a suite changes nothing. */
export function baselineText(results: AnyResults): string {
  const rows = Map.groupBy(results.conversations.filter(isFinished), rowKey);
  const texts = [...rows]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, repeats]) => rowText(snapshot(repeats)));
  return `{
  "format": "${FORMAT}",
  "version": ${VERSION},
  "mode": "${modeOf(results)}",
  "rows": [
${texts.join(',\n')}
  ]
}
`;
}
