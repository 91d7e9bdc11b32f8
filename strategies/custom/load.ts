import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../harness/errors/errors.ts';
import { shownPath } from '../../harness/input/read-text.ts';
import type { StrategyFunction } from '../../harness/strategy/strategy.ts';
import type { Site } from '../built-in.ts';
import { DeadlineError, withDeadline } from './deadline.ts';

const LOAD_SECONDS = 30;

export const STRATEGY_FILE = /\.[cm]?[jt]s$/;

/** The default export of a TypeScript or JavaScript file. */
export async function loadStrategyFile(file: string, site: Site): Promise<StrategyFunction> {
  const path = resolve(site.baseDir, file);
  const fail = (problem: string): Error => site.error(`${shownPath(path)} ${problem}`, 'use');
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw fail('is not a file. Check the path, which is relative to the suite.');
  }
  const { createJiti } = await import('jiti');
  let loaded: unknown;
  try {
    loaded = await withDeadline(() => createJiti(path).import(path, { default: true }), LOAD_SECONDS);
  } catch (error) {
    if (error instanceof DeadlineError) throw fail(`did not load within ${LOAD_SECONDS} s. Fix the hang.`);
    throw fail(`cannot be loaded: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`);
  }
  if (typeof loaded !== 'function') {
    throw fail('has no function as its default export. Write: export default (messages, env) => messages');
  }
  return loaded as StrategyFunction;
}
