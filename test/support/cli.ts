import { type ChildProcess, spawn } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../harness/input/package-file.ts';

export const CLI = packageFile('dist/cli.js');

export interface Finished {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Text is written as it is; anything else as JSON, which is YAML too. */
type Files = Record<string, unknown>;
type Env = Record<string, string>;

export interface Project {
  readonly dir: string;
  write(files: Files): void;
  read(file: string): string;
  csv(file: string): Record<string, string>[];
  /** The text of every file under a folder, by its path there. */
  contents(folder?: string): Record<string, string>;
  /** Starts the built command here. It sees only `env`, so no real key or address reaches it. */
  start(args: readonly string[], env?: Env): { child: ChildProcess; finished: Promise<Finished> };
  run(args: readonly string[], env?: Env): Promise<Finished>;
}

/** A user's folder, removed when the test ends. */
export function project(files: Files = {}): Project {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ctxbench-')));
  const children: ChildProcess[] = [];
  onTestFinished(() => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(dir, { recursive: true, force: true });
  });

  const read: Project['read'] = (file) => readFileSync(join(dir, file), 'utf8');

  const write: Project['write'] = (contents) => {
    for (const [name, content] of Object.entries(contents)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(
        join(dir, name),
        typeof content === 'string' ? content : JSON.stringify(content, null, 2),
      );
    }
  };

  const start: Project['start'] = (args, env = {}) => {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH, ...env },
    });
    children.push(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    return {
      child,
      finished: new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output }))),
    };
  };

  const contents: Project['contents'] = (folder = '.') => {
    const root = join(dir, folder);
    const paths = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(paths.map((path) => [path.slice(root.length + 1), readFileSync(path, 'utf8')]));
  };

  write(files);
  return {
    dir,
    write,
    read,
    contents,
    start,
    csv: (file) => parse(read(file), { columns: true, bom: true }),
    run: (args, env) => start(args, env).finished,
  };
}
