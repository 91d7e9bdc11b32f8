import { resolve } from 'node:path';
import type { Document, Path } from '../../harness/input/document.ts';
import type { LoadedScenarios } from '../../harness/scenario/scenario.ts';
import { importBenchmark } from './benchmark.ts';
import { importSpecSchema } from './import-spec.ts';
import { locomo } from './locomo.ts';
import { longMemEval } from './longmemeval.ts';
import { importTranscripts } from './transcript.ts';

/** Loads the `from:` entry at `path` of a suite. Its files are relative to `baseDir`. */
export async function importScenarios(
  document: Document,
  path: Path,
  baseDir: string,
): Promise<LoadedScenarios> {
  const spec = document.parse(importSpecSchema, path);
  if (spec.from === 'transcript') {
    return importTranscripts(spec, baseDir, (keys, message) => document.error([...path, ...keys], message));
  }
  return importBenchmark(spec.from === 'locomo' ? locomo : longMemEval, spec, resolve(baseDir, spec.file));
}
