import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { buildPage } from './build-page.mjs';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const dist = join(root, 'dist');

const ENTRIES = {
  cli: 'cli/main.ts',
  index: 'index.ts',
  strategies: 'strategies/index.ts',
  vitest: 'vitest.ts',
  'json-schemas': 'cli/suite/json-schemas.ts',
};

/** Every run loads these, and they load much faster tree-shaken and in a few files. */
const BUNDLED = [
  'commander',
  'csv-stringify',
  'fastest-levenshtein',
  'get-east-asian-width',
  'js-yaml',
  'p-limit',
  'zod',
];

/** Bundled into the report's page by build-page.mjs. */
const IN_PAGE = ['chart.js', '@kurkle/color'];

/** Commander is CommonJS, and requires Node's own modules. */
const REQUIRE = `import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);`;

const readPackage = (folder) => JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));

/** Swapped in whole, so that a command that starts meanwhile never reads half a file. */
function replace(name, contents) {
  const draft = join(dist, `${name}.${process.pid}`);
  writeFileSync(draft, contents, { mode: name === 'cli.js' ? 0o755 : 0o644 });
  renameSync(draft, join(dist, name));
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

/** Builds all of dist/ but the declarations, in place, and gives the names of the files. */
export async function bundle() {
  const { dependencies, peerDependencies } = readPackage('.');
  const [{ outputFiles, metafile }] = await Promise.all([
    build({
      absWorkingDir: root,
      entryPoints: ENTRIES,
      outdir: 'dist',
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      target: 'node20.20',
      external: Object.keys({ ...dependencies, ...peerDependencies }).filter(
        (name) => !BUNDLED.includes(name),
      ),
      banner: { js: REQUIRE },
      metafile: true,
      write: false,
    }),
    buildPage(),
  ]);
  mkdirSync(dist, { recursive: true });
  // Chunks go first, since the entries import them.
  const isEntry = ({ path }) => Number(basename(path, '.js') in ENTRIES);
  const written = outputFiles
    .sort((a, b) => isEntry(a) - isEntry(b))
    .map(({ path, contents }) => replace(basename(path), contents));
  const { jsonSchemas } = await import(pathToFileURL(join(dist, 'json-schemas.js')).href);
  return [
    ...written,
    ...Object.entries(jsonSchemas()).map(([name, text]) => replace(name, text)),
    replace('third-party-licences.txt', licenceNotices(Object.keys(metafile.inputs))),
    'page.js',
    'page.css',
  ];
}
