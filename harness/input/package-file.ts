import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file shipped with ctxbench, whether this code runs from source or from the bundle. */
export function packageFile(relative: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('ctxbench/package.json')), relative);
}
