import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Spool } from '../../harness/files/spool.ts';
import { scratchFolder } from '../support/play.ts';

afterEach(() => vi.unstubAllEnvs());

/** Three pieces, of which only the first fits in memory. */
const pieces = () => ['ab', 'cd', 'ef'].map((fill) => Buffer.alloc(20_000_000, fill));

test('a spool gives back what it has moved to disk, and shows no file', () => {
  const folder = scratchFolder();
  vi.stubEnv('TMPDIR', folder);
  using spool = new Spool();
  const given = pieces();
  const readers = given.map((bytes) => spool.add(bytes));
  // Only what is still in memory changes with its original.
  for (const bytes of given) bytes.fill('x');
  expect(readers.map((read) => String(read(19_999_997)))).toEqual(['xxx', 'dcd', 'fef']);
  expect(readdirSync(folder)).toEqual([]);
});

test('with no disk to write to, a spool loses nothing', () => {
  vi.stubEnv('TMPDIR', join(scratchFolder(), 'missing'));
  using spool = new Spool();
  const readers = pieces().map((bytes) => spool.add(bytes));
  expect(readers.map((read) => String(read(1, 4)))).toEqual(['bab', 'dcd', 'fef']);
});
