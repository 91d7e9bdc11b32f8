import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../harness/input/package-file.ts';
import { chat, serve, windowOf } from '../cli/suites.ts';
import { project } from '../support/cli.ts';

test('a replay loads no SDK and no tokenizer: it works with no dependency installed', async () => {
  const { model } = await serve();
  const models = [{ ...model, contextWindow: 8000 }];
  const user = project({
    'ctxbench.yaml': { models, scenarios: [chat('a', 'teal')], strategies: [windowOf(3)] },
  });
  await user.run(['run', '--record']);
  for (const file of ['package.json', 'dist/cli.js', 'dist/command.cjs', 'dist/page.js', 'dist/page.css']) {
    cpSync(packageFile(file), join(user.dir, 'bare', file));
  }
  const bare = (...args) =>
    spawnSync(process.execPath, ['bare/dist/cli.js', ...args], { cwd: user.dir, env: {}, encoding: 'utf8' });

  expect(bare('run')).toMatchObject({ status: 0 });
  expect(bare('run', '--dry-run').stderr).toContain("Cannot find module 'gpt-tokenizer");
});
