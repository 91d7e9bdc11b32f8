import { InputError } from '../../harness/errors/errors.ts';
import type { Document, Path } from '../../harness/input/document.ts';

/** Runs code that knows nothing of the suite file, and gives its InputError the file and line. */
export function atPlace<Value>(document: Document, path: Path, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError ? document.error(path, error.message) : error;
  }
}
