import { InputError } from '../../harness/errors/errors.ts';
import type { Results } from '../../harness/results/results.ts';
import { isFinished } from '../analysis/cell.ts';
import { groupBy } from '../analysis/grouping.ts';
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

/** The text of a baseline file. Rows are sorted by name, so reordering a suite changes nothing. */
export function baselineText(results: Results): string {
  if (results.conversations.some(({ outcome }) => outcome.kind === 'error')) {
    throw new InputError('A run with errors cannot be a baseline. Fix the errors, then update it.');
  }
  const rows = groupBy(results.conversations.filter(isFinished), rowKey);
  if (rows.size === 0)
    throw new InputError('Nothing ran, so there is no baseline to write. Check the filters.');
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
