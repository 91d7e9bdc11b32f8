import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../harness/errors/errors.ts';
import { replaceFile } from '../../harness/files/replace-file.ts';
import { readText } from '../../harness/input/read-text.ts';
import type { AnyResults } from '../../reports/analysis/totals.ts';
import { FORMAT } from '../../reports/baseline/baseline.ts';
import { baselineText } from '../../reports/baseline/baseline-text.ts';
import { requireWritable } from './writable.ts';

/** A damaged baseline may be written again, but a mistyped path must not cost the user another file. */
export function requireReplaceable(file: string): void {
  requireWritable(dirname(file), '--baseline');
  const text = existsSync(file) ? readText(file).trim() : '';
  if (text !== '' && !text.includes(`"${FORMAT}"`)) {
    throw new InputError(
      `${file} is not a baseline, so it is not replaced. Name another file, or delete this one.`,
    );
  }
}

export function writeBaseline(results: AnyResults, file: string): void {
  replaceFile(file, [baselineText(results)]);
}
