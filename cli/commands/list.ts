import { counted } from '../../reports/text/figures.ts';
import { listBuiltIns } from '../../scenarios/load.ts';
import { listStrategies } from '../../strategies/resolve.ts';
import { print } from '../terminal/output.ts';

export function list(): void {
  print('Scenarios (in a suite: the name, or { tag: TAG })');
  for (const { name, description, tags, turns } of listBuiltIns()) {
    const probes = turns.reduce((total, turn) => total + turn.probes.length, 0);
    const size = `${counted(turns.at(-1)?.number ?? 0, 'turn')}, ${counted(probes, 'probe')}`;
    print(`\n  ${name} (${size})\n    ${description}\n    tags: ${tags.join(', ')}`);
  }
  print('\nStrategies (in a suite: { use: NAME }, or the path of your own file)\n');
  const strategies = listStrategies();
  const width = Math.max(...strategies.map(({ use }) => use.length));
  for (const { use, description } of strategies) print(`  ${use.padEnd(width)}  ${description}`);
}
