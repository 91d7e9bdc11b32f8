import { join } from 'node:path';
import { InputError } from '../../harness/errors/errors.ts';
import { Spool } from '../../harness/files/spool.ts';
import { streamResults } from '../../harness/results/results-file.ts';
import type { AnyResults } from '../../reports/analysis/totals.ts';
import { mergeResults } from '../../reports/merge.ts';
import { writeScenario } from '../../reports/parts.ts';
import { createStore, type Store } from '../../reports/store.ts';
import { RESULTS_FILE } from '../../reports/write-reports.ts';
import { conclude } from '../run/conclude.ts';
import { requireWritable } from '../run/writable.ts';
import { printConclusion } from '../terminal/output.ts';

interface Flags {
  readonly out: string;
  readonly baseline?: string;
}

/** Holds each scenario as a large run does, so that whatever a run wrote can be read. */
function readFolder(dir: string, store: Store): AnyResults {
  return streamResults(join(dir, RESULTS_FILE), (conversations) =>
    store(writeScenario(conversations), conversations),
  );
}

function rebuild(results: AnyResults, flags: Flags): number {
  requireWritable(flags.out, '--out');
  const conclusion = conclude(results, flags);
  printConclusion(conclusion, flags.out);
  return conclusion.exitCode;
}

export function report(dir: string, { out = dir, baseline }: Partial<Flags>): number {
  using spool = new Spool();
  const results = readFolder(dir, createStore(spool));
  if (results.selection.shard && baseline !== undefined) {
    throw new InputError(`${dir} holds one shard. Give --baseline to merge, with the folders of all shards.`);
  }
  return rebuild(results, { out, baseline });
}

export function merge(dirs: readonly string[], flags: Flags): number {
  using spool = new Spool();
  const store = createStore(spool);
  return rebuild(mergeResults(dirs.map((dir) => readFolder(dir, store))), flags);
}
