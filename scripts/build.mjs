// Usage: node scripts/build.mjs [--clean]
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { bundle, dist, root } from './bundle.mjs';

const written = await bundle();

// Only before packing: a test that is running may still load a chunk of the build before.
if (process.argv.includes('--clean')) {
  for (const name of readdirSync(dist)) {
    if (!written.includes(name)) rmSync(join(dist, name), { recursive: true });
  }
}

const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '--project', 'tsconfig.build.json'], { cwd: root, stdio: 'inherit' });
