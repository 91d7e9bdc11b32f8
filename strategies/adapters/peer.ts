import { messageOf } from '../../harness/errors/errors.ts';
import type { Site } from '../built-in.ts';

/** Loads an optional peer, which only the adapter that runs it needs. */
export async function importPeer<Module>(
  load: () => Promise<Module>,
  packages: string,
  site: Site,
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND';
    const problem = isMissing ? 'is not installed' : `cannot be loaded (${messageOf(error)})`;
    throw site.error(`the framework that this strategy runs ${problem}. Run: npm install ${packages}`, 'use');
  }
}
