import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { buildPage } from './build-page.mjs';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const dist = join(root, 'dist');

const LIBRARY = {
  index: 'index.ts',
  strategies: 'strategies/index.ts',
  'ai-sdk': 'ai-sdk.ts',
  langchain: 'langchain.ts',
  vitest: 'vitest.ts',
  nock: 'nock.ts',
  'json-schemas': 'cli/suite/json-schemas.ts',
};

/** Bundled into the report's page by build-page.mjs. */
const IN_PAGE = ['chart.js', '@kurkle/color'];

/** The light dependencies, which start faster inside the command. The rest stay outside and load on first use. */
const IN_COMMAND = [
  'commander',
  'csv-stringify',
  'fastest-levenshtein',
  'js-yaml',
  'minisearch',
  'p-limit',
  'stemmer',
  'tinyglobby',
  'zod',
];

/**
 * One compact file starts faster than shared chunks, and as CommonJS it loads Node's own modules only when a
 * run needs them. Names stay, so that a stack trace can be read.
 */
const COMMAND = {
  entryPoints: { command: 'cli/main.ts', worker: 'cli/workers/worker.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__url' },
  banner: { js: `'use strict';const __url=require('node:url').pathToFileURL(__filename).href;` },
  minifyWhitespace: true,
  minifySyntax: true,
};

const readPackage = (folder) => JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));

/** Swapped in whole, so that a command that starts meanwhile never reads half a file. */
function replace(name, contents) {
  writeFileAtomic.sync(join(dist, name), Buffer.from(contents), {
    mode: name === 'cli.js' ? 0o755 : 0o644,
    fsync: false,
  });
  return name;
}

function licenceNotices(inputs) {
  const bundled = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const folders = new Set([...bundled, ...IN_PAGE.map((name) => `node_modules/${name}`)]);
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = readPackage(folder);
    const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled, but has no licence file to ship with it.`);
    return `${name} ${version}\n\n${readFileSync(join(root, folder, licence), 'utf8').trim()}\n`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}

function commandOptions() {
  const { dependencies, peerDependencies } = readPackage('.');
  const external = Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !IN_COMMAND.includes(name),
  );
  return { ...COMMAND, external };
}

function bundleScripts(options) {
  return build({
    absWorkingDir: root,
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    metafile: true,
    write: false,
    ...options,
  });
}

/** Builds all of dist/ but the declarations, in place, and gives the names of the files. */
export async function bundle() {
  const [command, library] = await Promise.all([
    bundleScripts(commandOptions()),
    bundleScripts({ entryPoints: LIBRARY, splitting: true, packages: 'external' }),
    buildPage(),
  ]);
  mkdirSync(dist, { recursive: true });
  // Chunks go first, since the entries import them.
  const isEntry = ({ path }) => Number(basename(path, '.js') in LIBRARY);
  const written = [...command.outputFiles, ...library.outputFiles]
    .sort((a, b) => isEntry(a) - isEntry(b))
    .map(({ path, contents }) => replace(basename(path), contents));
  const { jsonSchemas } = await import(pathToFileURL(join(dist, 'json-schemas.js')).href);
  const inputs = Object.keys(command.metafile.inputs);
  return [
    ...written,
    replace('cli.js', readFileSync(join(root, 'cli/launch.mjs'))),
    ...Object.entries(jsonSchemas()).map(([name, text]) => replace(name, text)),
    replace('third-party-licences.txt', licenceNotices(inputs)),
    'page.js',
    'page.css',
  ];
}
