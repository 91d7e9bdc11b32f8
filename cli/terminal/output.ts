import { join } from 'node:path';
import type { AnyConversation } from '../../reports/analysis/totals.ts';
import { renderTerminal } from '../../reports/terminal.ts';
import type { Conclusion } from '../run/conclude.ts';

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress, warnings and errors go to stderr. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

function wantsColour(): boolean {
  const { FORCE_COLOR } = process.env;
  if (FORCE_COLOR !== undefined) return FORCE_COLOR !== '0';
  return process.stdout.isTTY === true && process.stdout.hasColors();
}

export function printConclusion(
  { results, analysis, checks }: Conclusion<AnyConversation>,
  out?: string,
): void {
  print(renderTerminal(results, analysis, checks, { colour: wantsColour() }).trimEnd());
  const { shard } = results.selection;
  if (shard) print(`\nShard ${shard.index}/${shard.count}: gates and baselines are checked by merge.`);
  if (out !== undefined) print(`\nReport: ${join(out, 'report.html')}`);
}
