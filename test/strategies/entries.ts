import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { documentOf, readDocument } from '../../harness/input/document.ts';
import { resolveStrategyEntry } from '../../strategies/resolve.ts';

/** A folder with these files, removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ctxbench-strategies-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export async function strategyOf(entry, baseDir = '.') {
  const [strategy] = await resolveStrategyEntry(documentOf(entry, 'entry'), [], baseDir);
  return strategy;
}

/** Resolves the first entry of a YAML list, from a real file. */
export function resolveYaml(lines, files = {}) {
  const folder = folderWith({ ...files, 'suite.yaml': lines.join('\n') });
  return resolveStrategyEntry(readDocument(join(folder, 'suite.yaml')), [0], folder);
}
