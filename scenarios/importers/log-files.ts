import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { Fault, TranscriptSpec } from './import-spec.ts';

const LOG_FILES = '**/*.{json,jsonl,ndjson}';

export interface LogFile {
  /** The same on every machine. */
  readonly name: string;
  /** The suite names this very file. */
  readonly isNamed: boolean;
}

/** Each file of a suite entry once, by its path. */
export async function filesOf(
  { file }: TranscriptSpec,
  baseDir: string,
  fault: Fault,
): Promise<Map<string, LogFile>> {
  const files = new Map<string, LogFile>();
  const folders = new Set<string>();
  for (const typed of [file].flat()) {
    const path = resolve(baseDir, typed);
    const stats = statSync(path, { throwIfNoEntry: false });
    const isNamed = stats ? !stats.isDirectory() : !/[*?{[]/.test(typed);
    let paths = [path];
    if (!isNamed) {
      const { glob } = await import('tinyglobby');
      const options = { cwd: stats ? path : baseDir, absolute: true, expandDirectories: false };
      paths = (
        await glob(stats ? LOG_FILES : typed, { ...options, ignore: stats ? '**/node_modules' : [] })
      ).sort();
    }
    if (paths.length === 0) {
      const problem = stats ? `no .json or .jsonl file is in "${typed}"` : `no file matches "${typed}"`;
      throw fault(['file'], `${problem}. Check the path, which is relative to ${resolve(baseDir)}.`);
    }
    for (const each of paths) {
      const inside = relative(baseDir, each);
      // A folder elsewhere on the disk gives only its own name, so that recordings hold when it moves.
      const outside =
        stats?.isDirectory() && !folders.has(basename(path)) ? relative(dirname(path), each) : each;
      const name = (isAbsolute(typed) && inside.startsWith('..') ? outside : inside).replaceAll(sep, '/');
      files.set(resolve(each), { name, isNamed });
    }
    folders.add(basename(path));
  }
  return files;
}
