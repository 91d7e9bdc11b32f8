import { resolve } from 'node:path';
import { fixturePath } from '../recording/fixture-disk.ts';

/** `fixtures prune` looks only at the top of the fixture folder. */
const SUBFOLDER = 'own-calls';

interface Named {
  readonly name: string;
  readonly suite?: Group;
}

interface Group extends Named {
  readonly tasks: readonly { readonly name: string }[];
}

/** What is used of the `task` in a vitest test's context. */
export interface TestTask extends Named {
  readonly file: Group & { readonly projectName?: string };
  readonly context?: { readonly signal?: AbortSignal };
}

/** Tests and groups may share a title, as those made in a loop often do. */
function titlesOf(task: Named, file: Group): string[] {
  const namesakes = (task.suite ?? file).tasks.filter(({ name }) => name === task.name);
  const place = namesakes.indexOf(task) + 1;
  const title = place > 1 ? `${task.name} (${place})` : task.name;
  return task.suite ? [...titlesOf(task.suite, file), title] : [title];
}

/** A folder for each test file and a fixture for each test, so that no two workers write in one place. */
export function placeOf(test: TestTask | string, fixtures: string): { name: string; path: string } {
  const root = resolve(fixtures, SUBFOLDER);
  if (typeof test === 'string') return { name: test, path: fixturePath(root, test) };
  const { file } = test;
  const folder = fixturePath(root, [file.projectName, file.name].filter(Boolean).join(' ')).replace(
    /\.jsonl$/,
    '',
  );
  const name = titlesOf(test, file).join(' > ');
  return { name, path: fixturePath(folder, name) };
}
