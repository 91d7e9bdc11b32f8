import { resolve } from 'node:path';
import type { Document, Path } from '../../harness/input/document.ts';
import { valueAt } from '../../harness/input/path.ts';
import type { LoadedScenarios } from '../loaded.ts';
import type { Bulk } from './bulk.ts';
import { importBenchmark } from './import-benchmark.ts';
import { importSpecSchema } from './import-spec.ts';
import { importTranscripts } from './transcript.ts';

/** Loads the `from:` entry at `path` of a suite. Its files are relative to `baseDir`. */
export async function importScenarios(
  document: Document,
  path: Path,
  baseDir: string,
  bulk: Bulk = {},
): Promise<LoadedScenarios> {
  const spec = document.parse(importSpecSchema, path);
  if (spec.from !== 'transcript') return importBenchmark(spec, resolve(baseDir, spec.file), bulk);
  return importTranscripts(spec, {
    baseDir,
    bulk,
    hasToolsFile: valueAt(document.value, ['toolsFile']) !== undefined,
    fault: (keys, message) => document.error([...path, ...keys], message),
  });
}
