import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { packageFile } from '../../harness/input/package-file.ts';
import { isSummaryCall } from '../strategies/conversations.ts';
import { serve } from './support.ts';

const cwd = packageFile('.');

test('ctxbench/strategies imports no SDK, no framework and none of the benchmark', () => {
  const { inputs } = buildSync({
    absWorkingDir: cwd,
    entryPoints: ['strategies/index.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    metafile: true,
    write: false,
  }).metafile;
  const loaded = new Set(['strategies/index.ts']);
  for (const file of loaded)
    for (const { path, kind } of inputs[file]?.imports ?? [])
      if (kind === 'import-statement') loaded.add(path);
  const unwanted =
    /^(@anthropic-ai|@google|@langchain|openai|ai$|langchain|cli\/|reports\/|scenarios\/|harness\/(play|assess|run|agent|recording|intercept|statistics)\/)/;
  expect([...loaded].filter((path) => unwanted.test(path))).toEqual([]);
  expect(loaded).toContain('harness/context/driver.ts');
});

test('the SDKs take the body without a cast', () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --target esnext --types node';
  const args = ['node_modules/typescript/bin/tsc', ...flags.split(' '), 'test/production/sdk-types.ts'];
  expect(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
}, 120_000);

test.each(['ctxbench/ai-sdk', 'ctxbench/langchain'])('%s is built', (name) => {
  const script = `console.log(typeof (await import('${name}')).contextMiddleware('window'))`;
  expect(
    spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd, encoding: 'utf8' }).stdout,
  ).toBe('object\n');
});

test('the example chat summarises', async () => {
  const server = await serve((request) => (isSummaryCall(request) ? 'S' : 'A reply'));
  const running = promisify(execFile)(process.execPath, ['examples/production/chat.mjs', 'mock'], {
    cwd,
    env: server.env,
  });
  running.child.stdin.end('One\nTwo\nThree\nFour\n');
  expect((await running).stdout).toMatch(/\(sent 6 of 8 messages\)\n$/);
});
