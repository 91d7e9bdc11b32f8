import { join } from 'node:path';
import { InputError } from '../../harness/errors/errors.ts';
import type { Results } from '../../harness/results/results.ts';
import { readResults } from '../../harness/results/results-file.ts';
import { mergeResults } from '../../reports/merge.ts';
import { conclude } from '../run/conclude.ts';
import { requireWritable } from '../run/writable.ts';
import { printConclusion } from '../terminal/output.ts';

interface Flags {
  readonly out: string;
  readonly baseline?: string;
}

function readFolder(dir: string): Results {
  return readResults(join(dir, 'results.json'));
}

function rebuild(results: Results, flags: Flags): number {
  requireWritable(flags.out, '--out');
  const conclusion = conclude(results, flags);
  printConclusion(conclusion, flags.out);
  return conclusion.exitCode;
}

export function report(dir: string, { out = dir, baseline }: Partial<Flags>): number {
  const results = readFolder(dir);
  if (results.selection.shard && baseline !== undefined) {
    throw new InputError(`${dir} holds one shard. Give --baseline to merge, with the folders of all shards.`);
  }
  return rebuild(results, { out, baseline });
}

export function merge(dirs: readonly string[], flags: Flags): number {
  return rebuild(mergeResults(dirs.map(readFolder)), flags);
}
